"""Text with its alignment to the input, and the Unicode rules that the stages apply to it."""

from tokenloupe.engine.text.alignment import Alignment, Identity, Span
from tokenloupe.engine.text.byte_alphabet import (
    byte_characters,
    read_bytes,
    readable_text,
    spell_bytes,
)
from tokenloupe.engine.text.changes import Change
from tokenloupe.engine.text.charset import WHITESPACE_CHARACTERS
from tokenloupe.engine.text.columns import pick, where
from tokenloupe.engine.text.cut_text import PLAIN
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.text.visible_text import (
    character_name,
    is_script_mark,
    not_a_formula,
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
    "is_script_mark",
    "not_a_formula",
    "pick",
    "printable",
    "quoted",
    "read_bytes",
    "readable_text",
    "spell_bytes",
    "visible",
    "visible_parts",
    "where",
]
