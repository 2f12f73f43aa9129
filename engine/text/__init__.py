"""Text that remembers where it came from, and the Unicode rules that the stages apply to it."""
