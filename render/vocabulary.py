"""The Vocabulary page's blocks and charts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.text import pick
from tokenloupe.engine.trace import BpeWork
from tokenloupe.engine.vocabulary import (
    CONTINUES,
    FALLBACK_BYTE,
    TokenDetails,
    VocabularyIndex,
    VocabularyStats,
)
from tokenloupe.engine.wording import count, join_and, one_or_many
from tokenloupe.render.blocks import Block, page_of, table
from tokenloupe.render.cells import cell
from tokenloupe.render.compare.corpus import SIDE_COLOURS
from tokenloupe.render.pipeline.model_work import lone_work_view
from tokenloupe.render.trace_blocks import chips, token_lane

PAGE_ENTRIES = 120
PAGE_MERGES = 50
MAX_MERGE_RESULTS = 40
MAX_BYTES = 48
MAX_CHARTED_LENGTH = 24
MAX_SCRIPTS = 12


@dataclass(frozen=True)
class VocabularyDrawer:
    tokenizer: Tokenizer
    index: VocabularyIndex
    stored: bool
    chosen: int | None

    def chip(self, position: int) -> Any:
        entries = self.index
        text = (entries.stored if self.stored else entries.readable)[position]
        result = cell(text, mark="added" if position in entries.added else "")
        number = str(entries.ids[position])
        return {**result, "below": number, "pick": position, "is_chosen": position == self.chosen}

    def _chip_of(self, token_id: int) -> Any:
        return self.chip(self.index.position_of(token_id))

    def listing(self, found: Sequence[int], first: int) -> Block:
        page = page_of(first, PAGE_ENTRIES, len(found))
        cells = list(map(self.chip, found[page["first"] : page["first"] + PAGE_ENTRIES]))
        return chips("", cells, page=page, aside="" if found else "No entry matches.")

    def merges(self, rows: Sequence[int], first: int) -> Block:
        page, merges = page_of(first, PAGE_MERGES, len(rows)), self.index.merges
        shown = rows[page["first"] : page["first"] + PAGE_MERGES]
        lines = [
            [f"{rank:,}", *map(self._chip_of, ids), str(ids[-1])]
            for rank, *ids in zip(*(pick(column, shown) for column in merges or ()), strict=True)
        ]
        return table([">Rank", "Left", "Right", "Result", ">ID"], lines, page=page)

    def longest(self, stats: VocabularyStats) -> Block:
        return chips("Longest entries", list(map(self.chip, stats.longest)))

    def details(self, position: int, details: TokenDetails) -> Iterator[Block]:
        entries = self.index
        data = details.data[:MAX_BYTES].hex(" ").upper()
        data += " …" if len(details.data) > MAX_BYTES else ""
        facts: list[tuple[str, list[Any]]] = [
            ("Token", [cell(entries.readable[position]), f" ID {details.id}. {details.kind}."]),
            ("Stored as", [cell(entries.stored[position], mark="bare")]),
            (count(len(details.data), "byte"), [cell(data, mark="bare") | {"text": data}]),
            ("In the file", [cell(details.pointer, mark="bare")]),
        ]
        if details.score is not None:
            facts.append(("Score", [f"{details.score:.4f}, a log probability"]))
        if (merges := entries.merges) and (making := merges.making([details.id])):
            made = (
                [m.rank for m in details.work.merges] if isinstance(details.work, BpeWork) else []
            )
            row = next((at for at in making if merges.ranks[at] in made), making[0])
            left, right = merges.lefts[row], merges.rights[row]
            more = f", or by {count(len(making) - 1, 'other merge')}" if len(making) > 1 else ""
            rank = f" at rank {merges.ranks[row]:,}{more}"
            facts.append(("Made from", [self._chip_of(left), self._chip_of(right), rank]))
        yield {"kind": "facts", "facts": [*facts, ("Round trip", _round_trip(details))]}
        if details.work:
            work = lone_work_view(details.work, self.tokenizer.pipeline.byte_level)
            if "rounds" in work:
                work["opens_at"] = len(work["rounds"])
            yield {"kind": "work", "work": work, "stored": self.stored}
        if merges:
            results = list(dict.fromkeys(pick(merges.results, merges.using(details.id))))
            rest = len(results) - MAX_MERGE_RESULTS
            more = f"And {rest:,} more." if rest > 0 else ""
            cells = list(map(self._chip_of, results[:MAX_MERGE_RESULTS]))
            yield chips("Merges into", cells, aside=more if results else "No merge uses it.")


def _round_trip(details: TokenDetails) -> list[Any]:
    trace = details.own_text
    if trace is None and details.kind == CONTINUES:
        return ["Not applicable: it occurs only after the start of a word."]
    if trace is None:
        return ["Not applicable: these bytes are only part of a character."]
    text = cell(trace.text, mark="bare")
    if details.is_reached:
        return [text, " encodes to it."]
    if trace.error:
        return [text, f" cannot be encoded. {trace.error}"]
    tokens: list[Any] = [c for group in token_lane(trace)["groups"][:24] for c in group["cells"]]
    if trace.encoding and details.id in trace.encoding.ids:
        return [text, " encodes to it and more: ", *tokens]
    if not trace.encoding:
        return [text, " does not encode to it, but to no tokens."]
    # Two entries can look alike, so the IDs tell them apart.
    ids = trace.encoding.ids
    other = [*tokens, f" {one_or_many(ids, 'ID', 'IDs')} {join_and(list(map(str, ids)))}."]
    if details.kind == FALLBACK_BYTE and {"byte", "unknown"}.isdisjoint(trace.encoding.kinds):
        return [text, " needs no fallback byte, since the vocabulary has ", *other]
    return [text, " does not encode to it, but to ", *other]


def length_chart(stats: VocabularyStats) -> alt.Chart:
    lengths: Counter[str] = Counter()
    for length, entries in sorted(stats.lengths.items()):
        lengths[str(length) if length < MAX_CHARTED_LENGTH else f"{MAX_CHARTED_LENGTH}+"] += entries
    axis = alt.Axis(labelAngle=0, labelOverlap=True)
    x = alt.X("Group:N", sort=None, title="Length in characters", axis=axis)
    return _bars(list(lengths.items()), x=x, y=alt.Y("Entries:Q"))


def script_chart(stats: VocabularyStats) -> alt.LayerChart:
    groups = stats.scripts.most_common(MAX_SCRIPTS)
    if rest := stats.scripts.total() - sum(entries for _, entries in groups):
        groups.append(("All others", rest))
    x = alt.X("Entries:Q", axis=None).scale(domain=[0, 1.15 * groups[0][1] if groups else 1])
    bars = _bars(groups, y=alt.Y("Group:N", sort=None, title=None), x=x)
    labels = bars.mark_text(align="left", dx=5, color=SIDE_COLOURS[0])
    chart: alt.LayerChart = bars + labels.encode(text=alt.Text("Entries:Q", format=","))
    return chart


def _bars(groups: Sequence[tuple[str, int]], **axes: Any) -> alt.Chart:
    bars = alt.Chart(pd.DataFrame(groups, columns=["Group", "Entries"]), height=320)
    chart: alt.Chart = bars.mark_bar(color=SIDE_COLOURS[0], cornerRadiusEnd=2).encode(
        tooltip=["Group", alt.Tooltip("Entries", format=",")], **axes
    )
    return chart
