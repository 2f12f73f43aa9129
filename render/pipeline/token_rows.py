"""Builds the rows of the model, truncation, post-processing and padding."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import compress, groupby, islice, repeat
from operator import is_not, ne

from tokenloupe.engine import Encoding, Trace
from tokenloupe.engine.text import Span, quoted
from tokenloupe.engine.trace import ModelStep, TokenStep, concatenated, overflow_windows
from tokenloupe.engine.wording import count
from tokenloupe.render.cells import MAX_CELLS, Cell, Group, Lane, lane, lane_per_text, token_cell
from tokenloupe.render.pipeline.rows import Row, step_row
from tokenloupe.render.pipeline.text_rows import second_text_at
from tokenloupe.render.pipeline.window import Window, tokens_shown

MAX_OVERFLOW_LANES = 4
MAX_OVERFLOW_COUNTED = 10_000
MAX_UNFOLDED_PADS = 3

KIND_NOTES = {
    "vocabulary": "",
    "byte": ", one byte of a character that is not in the vocabulary",
    "unknown": ", unknown",
    "added": ", an added token",
    "special": ", added by the post-processor",
    "padding": ", padding",
}


class TokenDrawer:
    def __init__(self, trace: Trace, model: ModelStep, window: Window) -> None:
        self._trace, self._model, self._window = trace, model, window
        self._wanted = window.among(model.token_count, lambda origin: model.span_of(origin)[0])
        self._characters = window.characters(model.before)
        self._cells: dict[object, Cell] = {}
        self._latest: tuple[Sequence[int | None], list[int]] = [], []

    def shown(self, encoding: Encoding) -> list[int]:
        if self._latest[0] != encoding.origins:  # most steps leave the tokens where they are
            shown = tokens_shown(encoding.origins, self._wanted, self._window)
            self._latest = encoding.origins, shown
        return self._latest[1]

    def span(self, encoding: Encoding, index: int) -> Span:
        origin = encoding.origins[index]
        if origin is not None:
            return self._model.span_of(origin)
        # An inserted token has no input span, so a synthetic one links its copies.
        start = self._window.total + 2 + encoding.ids[index]
        return start, start + 1

    def cell(self, encoding: Encoding, index: int, mark: str = "") -> Cell:
        """Returns a token's cell. It is cached, since most tokens pass several steps unchanged."""
        columns = encoding.origins, encoding.ids, encoding.tokens, encoding.kinds, encoding.offsets
        key = mark, *[column[index] for column in columns]
        if key not in self._cells:
            self._cells[key] = self._cell(encoding, index, mark)
        return self._cells[key].copy()

    def _cell(self, encoding: Encoding, index: int, mark: str) -> Cell:
        kind, span = encoding.kinds[index], self.span(encoding, index)
        note = f"ID {encoding.ids[index]}{KIND_NOTES[kind]}"
        if encoding.origins[index] is not None:
            source = self._trace.joined_text[slice(*span)]
            source = quoted(source) if source else "no character"
            note += f", from {source} at {encoding.spans[index]}"
            if encoding.offsets[index] != encoding.spans[index]:
                note += f", but offsets {encoding.offsets[index]}"
        in_bytes = self._trace.byte_level and kind in ("vocabulary", "unknown")
        mark = mark or ("" if kind == "vocabulary" else kind)
        return token_cell(encoding.tokens[index], span, in_bytes, mark=mark, note=note)

    def lane(self, encoding: Encoding, name: str = "", *, with_ids: bool = False) -> Lane:
        groups = []
        shown, kinds = self.shown(encoding), encoding.kinds
        for is_padding, run in groupby(shown, lambda at: kinds[at] == "padding"):
            indexes = list(run)
            is_folded = is_padding and len(indexes) > MAX_UNFOLDED_PADS
            for index in indexes[: 1 if is_folded else MAX_CELLS + 1]:
                each = self.cell(encoding, index)
                if with_ids:
                    each["below"] = str(encoding.ids[index])
                if is_folded:
                    each["text"] += f" × {len(indexes):,}"
                groups.append(self._group(each, encoding.origins[index]))
        return lane("tokens", groups, name)

    def _group(self, only: Cell, origin: int | None) -> Group:
        if origin is None:
            return Group(cells=[only])
        return Group(cells=[only], piece=self._model.pre_token_of(origin))

    def model_row(self) -> Row:
        model = self._model
        groups = [
            Group(cells=cells, piece=index)
            for index in self._window.pieces(model.before)[: MAX_CELLS + 1]
            if (cells := self._pre_token_cells(index))
        ]
        effect = f"{count(len(model.before), 'pre-token')} → {count(model.token_count, 'token')}"
        lanes = lane_per_text("tokens", groups, second_text_at(self._trace))
        return step_row(model.label, lanes, [effect])

    def _pre_token_cells(self, index: int) -> list[Cell]:
        model, pieces, in_bytes = self._model, self._model.before, self._trace.byte_level
        sequence = pieces.sequence(index)
        encoding, shift = model.after[sequence], sequence * len(model.after[0])
        first, stop = model.first_tokens[index : index + 2]
        origins = range(max(first, self._wanted.start), min(stop, self._wanted.stop))
        cells = [self.cell(encoding, origin - shift) for origin in origins[: MAX_CELLS + 1]]
        if dropped := model.tokenizations.dropped:
            shown, note = self._characters, f"Dropped: {model.why_dropped}"
            edges = max(pieces.starts[index], shown.start), min(pieces.ends[index], shown.stop)
            first, stop = (bisect_left(dropped, edge) for edge in edges)
            for at in dropped[first : min(stop, first + MAX_CELLS)]:
                span = pieces.alignment.span(at, at + 1)
                cells.append(token_cell(pieces.text[at], span, in_bytes, mark="dropped", note=note))
            cells.sort(key=lambda each: each["span"][0])
        return cells

    def step_row(self, step: TokenStep) -> Row:
        if step.stage == "truncation":
            return self._truncation_row(step)
        before, after = concatenated(step.before), concatenated(step.after)
        return step_row(step.label, [self.lane(after)], list(_effects(before, after)))

    def _truncation_row(self, step: TokenStep) -> Row:
        lanes: list[Lane] = []
        windows = 0
        for letter, before, after in zip("AB", step.before, step.after, strict=False):
            name, kept = letter if len(step.after) > 1 else "", set(after.origins)
            groups = [
                self._group(self.cell(before, at, "" if origin in kept else "truncated"), origin)
                for at in self.shown(before)[: MAX_CELLS + 1]
                for origin in [before.origins[at]]
            ]
            lanes.append(lane("tokens", groups, name))
            room = MAX_OVERFLOW_LANES
            for number, each in enumerate(islice(overflow_windows(after), MAX_OVERFLOW_COUNTED), 1):
                windows += 1
                if room and self._overlaps_window(each):
                    lanes.append(self.lane(each, f"{name} overflow {number}".strip()))
                    room -= 1
        cut = step.tokens_removed
        at_least = "at least " if windows >= MAX_OVERFLOW_COUNTED else ""
        effects = [f"{count(cut, 'token')} removed", at_least + count(windows, "overflow window")]
        return step_row(step.label, lanes, effects if cut else [])

    def _overlaps_window(self, overflow: Encoding) -> bool:
        first, last = overflow.origins[0] or 0, overflow.origins[-1] or 0
        return first < self._wanted.stop and last >= self._wanted.start


def _effects(before: Encoding, after: Encoding) -> Iterator[str]:
    added = after.origins.count(None) - before.origins.count(None)
    if added:
        yield f"{count(added, 'token')} added"
    old, new = (list(map(is_not, each.origins, repeat(None))) for each in (before, after))

    def changed(column: str) -> int:
        ours, theirs = compress(getattr(before, column), old), compress(getattr(after, column), new)
        return sum(map(ne, ours, theirs))

    if sum(old) != sum(new) or changed("origins"):
        yield "sequences rearranged"
        return
    if moved := changed("offsets"):
        yield f"{count(moved, 'offset')} trimmed"
    if retyped := changed("type_ids"):
        yield f"{count(retyped, 'type ID')} changed"
