"""A vocabulary's entries: their text, their details, and an index to search."""
