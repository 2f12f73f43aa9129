"""The `tokenloupe` command."""

from tokenloupe.cli.entry_point import main

__all__ = ["main"]
