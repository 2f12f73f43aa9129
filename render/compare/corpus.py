"""Two tokenizers on a corpus: figures, charts, and the rows that differ most."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tokenloupe.engine.comparison import CorpusComparison, CorpusCounts, CorpusGroup, Verdict
from tokenloupe.render.blocks import TONES, Block, headline, table
from tokenloupe.render.cells import cell

if TYPE_CHECKING:
    import altair as alt

MAX_GROUPS = 14
# As in browser/styles/side_letters.css. Both are readable in either theme.
SIDE_COLOURS = "#3b7dd8", "#c9711a"


class Metric(NamedTuple):
    title: str
    style: str  # a format that is valid in both Python and Vega


RATES = {
    "tokens_per_character": Metric("Tokens per character", ".3f"),
    "tokens_per_word": Metric("Tokens per word", ".2f"),
    "unknown_rate": Metric("Unknown tokens", ".2%"),
    "dropped_rate": Metric("Dropped characters", ".2%"),
    "round_trip_rate": Metric("Exact round trips", ".1%"),
}
SEPARATE_COUNTS = {
    "special": Metric("Special tokens added", ",d"),
    "padding": Metric("Padding tokens added", ",d"),
    "truncated": Metric("Tokens truncated", ",d"),
    "failed": Metric("Failed rows", ",d"),
}
VERDICTS: dict[Verdict, str] = {
    "identical": "Identical",
    "offsets": "Different offsets",
    "decoded": "Different decoded text",
    "special_tokens": "Different special tokens",
    "ids": "Different IDs",
    "cuts": "Different token boundaries",
    "both_fail": "Both fail",
    "one_fails": "One fails",
}


def figure_blocks(result: CorpusComparison) -> Iterator[Block]:
    counts = " · ".join(f"{VERDICTS[verdict]}: {rows:,}" for verdict, rows in result.verdicts)
    yield headline(TONES[result.verdicts[0][0]], result.summary, counts)
    own = {"tokens": Metric("Tokens", ",d")} | RATES
    groups = ("Tokens from the text", own), ("Counted separately", SEPARATE_COUNTS)
    yield {"kind": "columns", "blocks": [_figures(result, *group) for group in groups]}


def _figures(result: CorpusComparison, title: str, metrics: dict[str, Metric]) -> Block:
    rows = []
    for name, metric in metrics.items():
        values = (getattr(side, name) for side in (result.a, result.b))
        shown = [None if value is None else format(value, metric.style) for value in values]
        rows.append([metric.title, *shown])
    equal = [at for at, (_, a, b) in enumerate(rows) if a == b]
    return table((title, ">A", ">B"), rows, equal=equal)


def most_different_block(result: CorpusComparison) -> Block:
    def tokens(side: CorpusCounts) -> str:
        return "fails" if side.failed else f"{side.tokens:,}"

    rows = [
        (
            f"{row.number:,}",
            cell(row.text, mark="bare"),
            *(VERDICTS[row.verdict], tokens(row.a), tokens(row.b)),
        )
        for row in result.most_different
    ]
    headings = ">Row", "Text", "Verdict", ">Tokens in A", ">Tokens in B"
    numbers = [row.number for row in result.most_different]
    return table(headings, rows, title="Rows that differ most", opens=numbers, wide=1)


def chart(groups: Sequence[CorpusGroup], rate: str) -> alt.LayerChart:
    """Draws two bars per group, each labelled with its side and value."""
    import altair as alt  # late: every page imports this module, and few draw a chart
    import pandas as pd

    metric = RATES[rate]
    records = [
        (f"{group.name} ({group.rows:,})", letter, value, f"{letter}  {value:{metric.style}}")
        for group in groups[:MAX_GROUPS]
        for letter, side in (("A", group.a), ("B", group.b))
        if (value := getattr(side, rate)) is not None
    ]
    data = pd.DataFrame(records, columns=["group", "side", "value", "label"])
    longest = max((record[2] for record in records), default=0) or 1
    base = alt.Chart(data).encode(
        y=alt.Y("group:N", sort=None, title=None).axis(labelLimit=170).scale(paddingInner=0.25),
        yOffset=alt.YOffset("side:N").scale(domain=["A", "B"], paddingInner=0.1),
        x=alt.X("value:Q", axis=None).scale(domain=[0, longest * 1.35]),
        color=alt.Color("side:N", legend=None).scale(domain=["A", "B"], range=SIDE_COLOURS),
        tooltip=alt.value(None),
    )
    labels = base.mark_text(align="left", dx=5, fontSize=12).encode(text="label:N")
    bars: alt.LayerChart = base.mark_bar(cornerRadiusEnd=2) + labels
    return bars.properties(height=36 * min(len(groups), MAX_GROUPS) + 24)
