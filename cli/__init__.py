"""The `tokenloupe` command."""

from tokenloupe.cli.arguments import main

__all__ = ["main"]
