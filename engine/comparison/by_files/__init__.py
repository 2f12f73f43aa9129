"""Compares two tokenizers' files, setting by setting."""
