"""One line of the benchmark's table."""

from typing import NamedTuple

HEADING = "| Measure | File | Measured | Against | Ratio | Target | Note |\n" + "|---" * 7 + "|"


class Measurement(NamedTuple):
    measure: str
    subject: str
    measured: float
    against: float
    unit: str
    target: float | None  # the highest acceptable ratio
    note: str = ""

    def __str__(self) -> str:
        ratio = self.measured / self.against
        verdict = "" if self.target is None or ratio <= self.target else ", **missed**"
        target = "" if self.target is None else f"{self.target:g}{verdict}"
        amounts = (f"{_rounded(each)} {self.unit}" for each in (self.measured, self.against))
        cells = [self.measure, self.subject, *amounts, f"{ratio:.2f}", target, self.note]
        return f"| {' | '.join(cells)} |"


def _rounded(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"
