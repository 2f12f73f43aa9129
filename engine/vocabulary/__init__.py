"""A vocabulary's entries: their text, their details, and an index to search."""

from tokenloupe.engine.vocabulary.details import (
    CONTINUES,
    FALLBACK_BYTE,
    TokenDetails,
    token_details,
)
from tokenloupe.engine.vocabulary.entries import Entries
from tokenloupe.engine.vocabulary.index import SearchBy, VocabularyIndex, VocabularyStats

__all__ = [
    "CONTINUES",
    "FALLBACK_BYTE",
    "Entries",
    "SearchBy",
    "TokenDetails",
    "VocabularyIndex",
    "VocabularyStats",
    "token_details",
]
