"""Compares two tokenizers on one text."""
