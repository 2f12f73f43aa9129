"""Benchmarks Tokenloupe against `tokenizers`. docs/speed.md has the method."""
