"""The `tokenloupe` command."""

from tokenloupe.cli.commands import main

__all__ = ["main"]
