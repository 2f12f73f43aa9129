"""From IDs back to text: the lookup, each decoder, and the result against the input."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import Indel

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.text import Span
from tokenloupe.engine.wording import count
from tokenloupe.render.cells import (
    MAX_CELLS,
    Cell,
    Group,
    Lane,
    cell,
    character_cell,
    lane,
    token_cell,
)
from tokenloupe.render.pipeline.rows import Row, failure_row, plain_row
from tokenloupe.render.pipeline.text_rows import decoder_row
from tokenloupe.render.pipeline.token_rows import LONGEST_RUN_OF_PADS
from tokenloupe.render.pipeline.window import Window

MARGIN_CHARACTERS, MARGIN_IDS = 24, 6

ToInput = Callable[[Span], Span]
Letters = Sequence[tuple[str, Span]]


def decode_rows(decoding: DecodeTrace, window: Window, to_input: ToInput) -> list[Row]:
    """`window` is on the IDs. `to_input` turns a range of them into the span that hover uses."""
    rows = [_lookup_row(decoding, window, to_input)]
    rows += [decoder_row(step, window, to_input) for step in decoding.steps]
    return [*rows, failure_row(decoding.failure, [])] if decoding.failure else rows


def _lookup_row(decoding: DecodeTrace, window: Window, to_input: ToInput) -> Row:
    used = set(decoding.used)
    cells = []
    for token_id, run in groupby(range(window.start, window.end), decoding.ids.__getitem__):
        indexes = list(run)
        is_folded = indexes[0] not in used and len(indexes) > LONGEST_RUN_OF_PADS
        for index in indexes[: 1 if is_folded else MAX_CELLS + 1]:
            token, span = decoding.tokens[index], to_input((index, index + 1))
            if token is None:
                each = cell("?", span, mark="dropped", note=f"ID {token_id} stands for no token")
            elif index in used:
                each = token_cell(token, span, decoding.byte_level, note=f"ID {token_id}")
            else:
                each = cell(token, span, mark="skipped", note="Skipped: it is a special token")
            each["text"] += f" × {len(indexes):,}" * is_folded
            cells.append(each | {"below": str(token_id)})
    missing = decoding.tokens.count(None)
    skipped = len(decoding.ids) - len(decoding.used) - missing
    effects = [f"{count(skipped, 'special token')} skipped"] * bool(skipped)
    effects += [f"{count(missing, 'ID')} not in the vocabulary"] * bool(missing)
    specials = "skips" if decoding.skip_special_tokens else "keeps"
    summary = f"Turns each ID back into its token, and {specials} the special ones."
    lanes = [lane("tokens", [Group(cells=[each]) for each in cells])]
    return plain_row("Decode", "Look up", summary, lanes, ", ".join(effects))


def decoded_row(decoding: DecodeTrace, window: Window) -> Row:
    letters = _decoded_letters(decoding, window, lambda span: span)
    effect = count(len(decoding.decoded or ""), "character")
    return plain_row("Result", "", "The strings, joined.", [_lane(letters, set(), "", "")], effect)


def round_trips(trace: Trace) -> bool:
    """A pair comes back as one text, with or without a space between the two."""
    if trace.pair is None:
        return trace.decoded == trace.text
    return trace.decoded in (trace.text + trace.pair, f"{trace.text} {trace.pair}")


def comparison_row(
    trace: Trace, decoding: DecodeTrace, window: Window, ids: Window, to_input: ToInput
) -> Row:
    # The two sides are cut in different places, so each is compared with a margin round it.
    given_parts = [_given_letters(trace, each) for each in window.with_margins(MARGIN_CHARACTERS)]
    decoded_parts = [
        _decoded_letters(decoding, each, to_input) for each in ids.with_margins(MARGIN_IDS)
    ]
    given, decoded = given_parts[1], decoded_parts[1]
    if round_trips(trace):
        lanes = [_lane(decoded, set(), "", "")]
        effect = "The same as the input" if trace.pair is None else "The two texts, joined"
    else:
        lost, gained = _differences(given_parts, decoded_parts)
        if trace.pair is None:
            lanes = [_lane(given, lost, "lost", "Input")]
        else:
            split = sum(span[0] < len(trace.text) for _, span in given)
            later = {index - split for index in lost}
            sides = ((given[:split], lost, "A"), (given[split:], later, "B"))
            lanes = [_lane(side, marked, "lost", name) for side, marked, name in sides if side]
        lanes.append(_lane(decoded, gained, "gained", "Decoded"))
        effect = "Differs from the input"
    return plain_row("Result", "", "The decoded text, against the input.", lanes, effect)


def _given_letters(trace: Trace, window: Window) -> Letters:
    positions = (at for at in range(window.start, window.end) if at != len(trace.text))
    return [(trace.joined_text[at], (at, at + 1)) for at in positions]


def _decoded_letters(decoding: DecodeTrace, window: Window, to_input: ToInput) -> Letters:
    if not decoding.steps:  # an empty Sequence: the tokens are simply joined
        indexes = (index for index in decoding.used if window.holds(index))
        found = [(c, (at, at + 1)) for at in indexes for c in decoding.tokens[at] or ""]
    else:
        pieces = decoding.steps[-1].after
        shown = window.characters(pieces)[: MAX_CELLS + 1]
        found = [(pieces.text[at], pieces.alignment.span(at, at + 1)) for at in shown]
    return [(letter, to_input(span)) for letter, span in found[: MAX_CELLS + 1]]


def _differences(given: Sequence[Letters], decoded: Sequence[Letters]) -> tuple[set[int], set[int]]:
    """Each side comes as margin, window, margin. Returns what is unmatched in each window."""
    before, after = (
        "".join(letter for part in side for letter, _ in part) for side in (given, decoded)
    )
    lost, gained = set(range(len(before))), set(range(len(after)))
    # Not difflib, which takes seconds on a window of one repeated letter.
    for same in Indel.opcodes(before, after).as_matching_blocks():
        lost.difference_update(range(same.a, same.a + same.size))
        gained.difference_update(range(same.b, same.b + same.size))
    return {at - len(given[0]) for at in lost}, {at - len(decoded[0]) for at in gained}


def _lane(letters: Letters, marked: set[int], mark: str, name: str) -> Lane:
    def cells() -> Iterator[Cell]:
        note = "Not in the decoded text" if mark == "lost" else "Not in the input"
        for index, (letter, span) in enumerate(letters):
            previous = letters[index - 1][0] if index else ""
            if index in marked:
                yield character_cell(letter, previous, span, mark=mark, note=note)
            else:
                yield character_cell(letter, previous, span)

    return lane("text", [Group(cells=list(cells()))] if letters else [], name)
