"""Text with its alignment to the input, and the Unicode rules that the stages apply to it."""

from tokenloupe.engine.text.alignment import Alignment, Identity, Span
from tokenloupe.engine.text.bulk_lists import pick, true_indexes
from tokenloupe.engine.text.byte_alphabet import (
    byte_characters,
    read_bytes,
    readable_text,
    to_byte_alphabet,
)
from tokenloupe.engine.text.changes import Change
from tokenloupe.engine.text.charset import WHITESPACE_CHARACTERS
from tokenloupe.engine.text.piece_data import PLAIN
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.text.visible_text import (
    character_name,
    escape_formula,
    is_script_mark,
    printable,
    quoted,
    visible,
    visible_parts,
)

__all__ = [
    "PLAIN",
    "WHITESPACE_CHARACTERS",
    "Alignment",
    "Change",
    "Identity",
    "Pieces",
    "Span",
    "byte_characters",
    "character_name",
    "escape_formula",
    "is_script_mark",
    "pick",
    "printable",
    "quoted",
    "read_bytes",
    "readable_text",
    "to_byte_alphabet",
    "true_indexes",
    "visible",
    "visible_parts",
]
