"""Measures Tokenloupe beside the library. docs/speed.md has the method."""
