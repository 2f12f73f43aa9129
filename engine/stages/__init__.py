"""The components of a tokenizer.json. Classes and their fields are named as in the file."""

from tokenloupe.engine.stages.models import WordPiece

__all__ = ["WordPiece"]
