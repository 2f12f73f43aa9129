"""Layout 2.0: what `tokenizers` 1.0 converts, ignores and refuses in a file."""
