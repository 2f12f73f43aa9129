"""Compares two tokenizers on a corpus."""
