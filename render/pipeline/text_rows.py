"""Builds the rows of the input and of the steps that rewrite or split text."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from tokenloupe.engine import Trace
from tokenloupe.engine.text import (
    PLAIN,
    WHITESPACE_CHARACTERS,
    Change,
    Pieces,
    Span,
    byte_characters,
    character_name,
    read_bytes,
    readable_text,
    visible,
)
from tokenloupe.engine.trace import TextStep
from tokenloupe.engine.wording import count
from tokenloupe.render.cells import (
    MAX_CELLS,
    Cell,
    Group,
    cell,
    character_cell,
    label,
    lane,
    lane_per_text,
)
from tokenloupe.render.pipeline.rows import Row, plain_row, step_row
from tokenloupe.render.pipeline.window import Window

MAX_EXAMPLES = 6
MAX_WHOLE_HOVER_LENGTH = 40  # a longer piece is hovered a character at a time


def second_text_at(trace: Trace) -> int | None:
    return None if trace.pair is None else len(trace.text) + 1


def input_row(trace: Trace, window: Window) -> Row:
    text, second = trace.joined_text, len(trace.text) + 1
    sides: tuple[list[Cell], list[Cell]] = [], []
    for at in range(window.start, window.end):
        if at != len(trace.text):
            fate, step = trace.fates.at(at)
            note = f"{at - second if at >= second else at}: {character_name(text[at])}, {fate}"
            note += f" by {step.type}" if step else ""
            mark = fate if fate in ("dropped", "unknown", "truncated") else ""
            each = character_cell(text[at], text[at - 1 : at], (at, at + 1), mark=mark, note=note)
            sides[at >= second].append(each)
    lanes = lane_per_text("text", [Group(cells=s) for s in sides if s], second_text_at(trace))
    return plain_row("input", "", "The input text.", lanes)


def text_row(trace: Trace, step: TextStep, window: Window, *, in_bytes: bool, is_last: bool) -> Row:
    drawer = _TextDrawer(step, window, in_bytes=in_bytes, is_last=is_last)
    groups = list(drawer.groups(boxed=step.stage == "pre_tokenizer"))
    lanes = lane_per_text("text", groups, second_text_at(trace))
    return step_row(step.label, lanes, _effects(step)) | {"examples": drawer.examples()}


def decoder_row(step: TextStep, window: Window, to_input: Callable[[Span], Span]) -> Row:
    """Builds a decoder's row. `to_input` maps its spans, which count IDs, to input spans."""
    drawer = _TextDrawer(step, window)
    groups = list(drawer.groups(boxed=len(step.after) > 1))
    for group in groups:
        if "span" in group:
            group["span"] = to_input(group["span"])
        for each in group["cells"]:
            each["span"] = to_input(each["span"])
    row = step_row(step.label, [lane("text", groups)], _effects(step))
    return row | {"examples": drawer.examples()}


def _effects(step: TextStep) -> list[str]:
    if step.stage == "added_tokens":
        before, after = (len(p) - p.added_ids.count(PLAIN) for p in (step.before, step.after))
        return [f"{after - before:,} matched"] if after > before else []
    removals = sum(log.new_texts.count("") for log in step.logs)
    insertions = sum(len(log.gaps) for log in step.logs)
    replacements = sum(map(len, step.logs)) - removals - insertions
    numbers = {"replacement": replacements, "insertion": insertions, "removal": removals}
    effects = [count(number, noun) for noun, number in numbers.items() if number]
    if step.stage != "normalizer" and len(step.before) != len(step.after) and step.before.text:
        noun = "string" if step.stage == "decoder" else "piece"
        effects.insert(0, f"{len(step.before):,} → {count(len(step.after), noun)}")
    return effects


def _label_each_character(text: str) -> str:
    """Labels each character separately, so that a decomposition such as NFD is visible."""
    return "".join(map(label, text))


def _sort_key(change: Change) -> tuple[int, bool]:
    return change.span[0], not change.leads


class _TextDrawer:
    """Draws a step's output in the window: new characters marked, removed ones struck out."""

    def __init__(
        self, step: TextStep, window: Window, *, in_bytes: bool = False, is_last: bool = False
    ) -> None:
        self._pieces, self._window = step.after, window
        self._in_bytes, self._is_last = in_bytes, is_last
        self._changes: list[Change] = []
        for log in step.logs:
            self._changes += (
                change
                for change in islice(log.within(window.start, window.end), MAX_CELLS)
                if window.holds(change.span[0])
                # Whitespace removed by a split already shows as the gap between two pieces.
                and not (log.from_cutting and not change.old.strip(WHITESPACE_CHARACTERS))
            )
        self._written: dict[Span, str] = defaultdict(str)
        for (start, end), _, new, _ in self._changes:
            self._written[start, end] += new[:MAX_CELLS]
            for position in range(start, min(end, start + MAX_CELLS)):
                self._written[position, -1] += new[:MAX_CELLS]
        self._removed = deque(sorted((c for c in self._changes if not c.new), key=_sort_key))

    def examples(self) -> list[tuple[str, str]]:
        pairs = dict.fromkeys((change.old[:24], change.new[:24]) for change in self._changes)
        return [
            (_label_each_character(old), _label_each_character(new))
            for old, new in islice(pairs, MAX_EXAMPLES)
        ]

    def groups(self, *, boxed: bool) -> Iterator[Group]:
        pieces, shown = self._pieces, self._window.characters(self._pieces)
        shown = shown[: 4 * MAX_CELLS + 1]
        for index in self._window.pieces(pieces)[: MAX_CELLS + 1]:
            start, end = max(pieces.starts[index], shown.start), min(pieces.ends[index], shown.stop)
            if start >= end:
                continue
            if removed := self._removed_before((pieces.alignment.span(start, start + 1)[0], False)):
                yield Group(cells=removed)
            is_added = pieces.added_ids[index] != PLAIN
            cells = []
            for each in self._cells(pieces, start, end, self._in_bytes and not is_added):
                if self._removed:
                    cells += self._removed_before((each["span"][0], True))
                cells.append(each)
            group = Group(cells=cells, boxed=boxed or is_added)
            if self._is_last:
                group["piece"] = index
            if is_added:
                group |= {"mark": "added", "note": f"Added token, ID {pieces.added_ids[index]}"}
            if group["boxed"] and end - start <= MAX_WHOLE_HOVER_LENGTH:
                group["span"] = pieces.alignment.span(start, end)
            yield group
        if removed := self._removed_before((self._window.total + 1, False)):
            yield Group(cells=removed)

    def _cells(self, pieces: Pieces, start: int, end: int, in_bytes: bool) -> Iterator[Cell]:
        text = pieces.text[start:end]
        data = read_bytes(text) if in_bytes else None
        letters: Iterable[tuple[str, str, Span]]
        if data is None or data.isascii():
            readable = text if data is None else data.decode()
            letters = zip(text, readable, pieces.alignment.spans(start, end), strict=True)
        else:
            letters = (
                (text[a:b], readable_text(text[a:b]), pieces.alignment.span(start + a, start + b))
                for a, b, _ in byte_characters(data, ascii_too=True)
            )
        previous, written = "", self._written
        for stored, shown, span in letters:
            key = span if span[0] == span[1] else (span[0], -1)
            mark = "changed" if key in written and stored[0] in written[key] else ""
            note = character_name(shown) if len(shown) == 1 else ""
            result = character_cell(shown, previous, span, mark=mark, note=note)
            if shown != stored:
                result |= {"stored": label(stored), "note": f"{note}, stored as {visible(stored)}"}
            previous = shown
            yield result

    def _removed_before(self, before: tuple[int, bool]) -> list[Cell]:
        cells = []
        while self._removed and _sort_key(self._removed[0]) < before:
            span, old, *_ = self._removed.popleft()
            cells.append(cell(old, span, mark="removed", note="Removed by this step"))
        return cells
