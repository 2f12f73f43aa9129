"""The Unicode tables and pattern syntaxes of each library release."""

from collections.abc import Mapping
from dataclasses import dataclass

from tokenloupe.engine.text.patterns import FancyRegex, Oniguruma, PartialOniguruma
from tokenloupe.engine.text.patterns.translator import Translator
from tokenloupe.engine.text.unicode import UnicodeTables, shared_tables


@dataclass(frozen=True)
class Dialect:
    """The behavior of one library release. A file's layout version selects it."""

    layout: str
    unicode: UnicodeTables
    syntaxes: Mapping[str, type[Translator]]
    reports_offsets: bool

    def __reduce__(self) -> str:
        """Pickles by name, because dialects are compared by identity."""
        return {"1.0": "LAYOUT_1", "2.0": "LAYOUT_2"}[self.layout]


LAYOUT_1 = Dialect(
    layout="1.0",
    unicode=shared_tables("components-0.23"),
    syntaxes={"oniguruma": Oniguruma},
    reports_offsets=True,
)
LAYOUT_2 = Dialect(
    layout="2.0",
    unicode=shared_tables("components-0.23", "components-1.0"),
    syntaxes={"oniguruma": PartialOniguruma, "fancy_regex": FancyRegex},
    reports_offsets=False,
)
