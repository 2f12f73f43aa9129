"""Which library release's Unicode tables a file is read with."""

from __future__ import annotations

from dataclasses import dataclass

from tokenloupe.engine.text.unicode import UnicodeTables


@dataclass(frozen=True)
class Dialect:
    """Chosen by a file's layout when it is loaded, and handed to the components that need it."""

    layout: str
    unicode: UnicodeTables


LAYOUT_1 = Dialect("1.0", UnicodeTables("components-0.23"))
