"""The rules, one module per topic. Every module here is imported, which registers its rules."""
