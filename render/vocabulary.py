"""The Vocabulary page's blocks and charts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.text import pick
from tokenloupe.engine.trace import BpeWork
from tokenloupe.engine.vocabulary import CONTINUES, TokenDetails, VocabularyIndex, VocabularyStats
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import Block, table
from tokenloupe.render.cells import cell
from tokenloupe.render.compare.corpus import SIDE_COLOURS
from tokenloupe.render.pipeline.model_work import lone_work_view
from tokenloupe.render.trace_blocks import chips, token_lane

PAGE_ENTRIES = 120
PAGE_MERGES = 50
MAX_RELATIVES = 40
MAX_BYTES = 48
LONGEST_CHARTED = 24
MAX_SCRIPTS = 12


def _page(first: int, size: int, total: int) -> dict[str, int]:
    return {"first": max(0, min(first, total - 1)) // size * size, "size": size, "total": total}


@dataclass(frozen=True)
class Drawer:
    tokenizer: Tokenizer
    catalogue: VocabularyIndex
    stored: bool
    chosen: int | None

    def chip(self, place: int) -> Any:
        entries = self.catalogue
        text = (entries.stored if self.stored else entries.readable)[place]
        result = cell(text, (0, 0), mark="added" if place in entries.added else "")
        number = str(entries.ids[place])
        return {**result, "below": number, "pick": place, "is_chosen": place == self.chosen}

    def _chip_of(self, token_id: int) -> Any:
        return self.chip(self.catalogue.place_of(token_id))

    def listing(self, found: Sequence[int], first: int) -> Block:
        page = _page(first, PAGE_ENTRIES, len(found))
        cells = list(map(self.chip, found[page["first"] : page["first"] + PAGE_ENTRIES]))
        return chips("", cells, page=page, aside="" if found else "No entry matches.")

    def merges(self, rows: Sequence[int], first: int) -> Block:
        page, merges = _page(first, PAGE_MERGES, len(rows)), self.catalogue.merges
        shown = rows[page["first"] : page["first"] + PAGE_MERGES]
        lines = [
            [f"{rank:,}", *map(self._chip_of, ids), str(ids[-1])]
            for rank, *ids in zip(*(pick(column, shown) for column in merges or ()), strict=True)
        ]
        return table([">Rank", "Left", "Right", "Result", ">ID"], lines, page=page)

    def longest(self, census: VocabularyStats) -> Block:
        return chips("The longest entries", list(map(self.chip, census.longest)))

    def portrait(self, place: int, about: TokenDetails) -> Iterator[Block]:
        entries = self.catalogue
        data = about.data[:MAX_BYTES].hex(" ").upper() + " …" * (len(about.data) > MAX_BYTES)
        facts: list[tuple[str, list[Any]]] = [
            ("Token", [cell(entries.readable[place], (0, 0)), f" ID {about.id}. {about.kind}."]),
            ("Stored as", [cell(entries.stored[place], (0, 0), mark="bare")]),
            (count(len(about.data), "byte"), [cell(data, (0, 0), mark="bare") | {"text": data}]),
            ("In the file", [cell(about.pointer, (0, 0), mark="bare")]),
        ]
        if about.score is not None:
            facts.append(("Score", [f"{about.score:.4f}, a log probability"]))
        if (merges := entries.merges) and (making := merges.making([about.id])):
            made = (
                [merge.rank for merge in about.work.merges]
                if isinstance(about.work, BpeWork)
                else []
            )
            row = next((at for at in making if merges.ranks[at] in made), making[0])
            left, right = merges.lefts[row], merges.rights[row]
            more = f", or by {count(len(making) - 1, 'other merge')}" * (len(making) > 1)
            rank = f" at rank {merges.ranks[row]:,}{more}"
            facts.append(("Made from", [self._chip_of(left), self._chip_of(right), rank]))
        yield {"kind": "facts", "facts": [*facts, ("Its own text", _own_text(about))]}
        if about.work:
            work = lone_work_view(about.work, self.tokenizer.pipeline.byte_level)
            work["opens_at"] = len(work.get("rounds", ()))
            yield {"kind": "work", "work": work, "stored": self.stored}
        if merges:
            results = list(dict.fromkeys(pick(merges.results, merges.using(about.id))))
            more = f"And {len(results) - MAX_RELATIVES:,} more." * (len(results) > MAX_RELATIVES)
            cells = list(map(self._chip_of, results[:MAX_RELATIVES]))
            yield chips("It merges into", cells, aside=more if results else "No merge uses it.")


def _own_text(about: TokenDetails) -> list[Any]:
    trace = about.own_text
    if trace is None:
        return ["It has none: these bytes are only a part of a character."]
    text = cell(trace.text, (0, 0), mark="bare")
    if about.is_reached:
        return [text, " encodes to it."]
    if trace.error:
        return [text, f" cannot be encoded. {trace.error}"]
    tokens = [each for group in token_lane(trace)["groups"][:24] for each in group["cells"]]
    if about.kind == CONTINUES:
        return ["It has none: it occurs only after the start of a word."]
    if trace.encoding and about.id in trace.encoding.ids:
        return [text, " encodes to it and more: ", *tokens]
    return [text, " does not encode to it, but to " + "no token at all." * (not tokens), *tokens]


def length_chart(census: VocabularyStats) -> alt.Chart:
    lengths: Counter[str] = Counter()
    for length, entries in sorted(census.lengths.items()):
        lengths[str(length) if length < LONGEST_CHARTED else f"{LONGEST_CHARTED}+"] += entries
    x = alt.X("Group:N", sort=None, title="Length in characters").axis(
        labelAngle=0, labelOverlap=True
    )
    return _bars(list(lengths.items()), x=x, y=alt.Y("Entries:Q"))


def script_chart(census: VocabularyStats) -> alt.LayerChart:
    groups = census.scripts.most_common(MAX_SCRIPTS)
    if rest := census.scripts.total() - sum(entries for _, entries in groups):
        groups.append(("All the rest", rest))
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
