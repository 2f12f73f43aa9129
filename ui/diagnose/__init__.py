"""The Diagnose page: the report on a file, and its editor."""
