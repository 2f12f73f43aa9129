"""Which library release a file is read as: its Unicode tables, and its pattern syntaxes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from tokenloupe.engine.text.patterns import FancyRegex, Oniguruma, PartialOniguruma
from tokenloupe.engine.text.patterns.translator import Translator
from tokenloupe.engine.text.unicode import UnicodeTables


@dataclass(frozen=True)
class Dialect:
    """Chosen by a file's layout when it is loaded, and handed to the components that need it."""

    layout: str
    unicode: UnicodeTables
    syntaxes: Mapping[str, type[Translator]]
    reports_offsets: bool


LAYOUT_1 = Dialect(
    layout="1.0",
    unicode=UnicodeTables("components-0.23"),
    syntaxes={"oniguruma": Oniguruma},
    reports_offsets=True,
)
LAYOUT_2 = Dialect(
    layout="2.0",
    unicode=UnicodeTables("components-0.23", "components-1.0"),
    syntaxes={"oniguruma": PartialOniguruma, "fancy_regex": FancyRegex},
    reports_offsets=False,
)
