"""Reads the rows of a corpus."""
