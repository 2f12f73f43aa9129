"""What a library release means by a character class or a pattern."""

from __future__ import annotations

from dataclasses import dataclass

from tokenloupe.engine.text.unicode import UnicodeTables


@dataclass(frozen=True)
class Dialect:
    """Chosen by a file's layout when it is loaded, and handed to the components that need it."""

    layout: str
    release: str  # of `tokenizers`, whose behaviour this layout follows
    unicode: UnicodeTables


LAYOUT_1 = Dialect("1.0", "0.23.3", UnicodeTables("components-0.23"))
