"""Builds the decoding rows: the ID lookup, each decoder, and the result."""

from collections.abc import Callable, Collection, Sequence
from itertools import chain, groupby

from rapidfuzz.distance import Indel

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.text import Span
from tokenloupe.engine.wording import count
from tokenloupe.render.cells import MAX_CELLS, Group, Lane, cell, character_cell, lane, token_cell
from tokenloupe.render.pipeline.rows import Row, failure_row, plain_row
from tokenloupe.render.pipeline.text_rows import decoder_row
from tokenloupe.render.pipeline.token_rows import MAX_UNFOLDED_PADS
from tokenloupe.render.pipeline.window import Window

MARGIN_CHARACTERS, MARGIN_IDS = 24, 6

ToInput = Callable[[Span], Span]
Letters = Sequence[tuple[str, Span]]


def decode_rows(decoding: DecodeTrace, window: Window, to_input: ToInput) -> list[Row]:
    """Builds the rows for a window of IDs. `to_input` maps a range of IDs to an input span."""
    rows = [_lookup_row(decoding, window, to_input)]
    rows += [decoder_row(step, window, to_input) for step in decoding.steps]
    return [*rows, failure_row(decoding.failure, [])] if decoding.failure else rows


def _lookup_row(decoding: DecodeTrace, window: Window, to_input: ToInput) -> Row:
    used = set(decoding.used)
    cells = []
    for token_id, run in groupby(range(window.start, window.end), decoding.ids.__getitem__):
        indexes = list(run)
        is_folded = indexes[0] not in used and len(indexes) > MAX_UNFOLDED_PADS
        for index in indexes[: 1 if is_folded else MAX_CELLS + 1]:
            token, span = decoding.tokens[index], to_input((index, index + 1))
            if token is None:
                each = cell(
                    "?", span, mark="dropped", note=f"ID {token_id} is not in the vocabulary"
                )
            elif index in used:
                each = token_cell(token, span, decoding.byte_level, note=f"ID {token_id}")
            else:
                each = cell(token, span, mark="skipped", note="Skipped as a special token")
            if is_folded:
                each["text"] += f" × {len(indexes):,}"
            cells.append(each | {"below": str(token_id)})
    missing = decoding.tokens.count(None)
    skipped = len(decoding.ids) - len(decoding.used) - missing
    effects = [f"{count(skipped, 'special token')} skipped"] if skipped else []
    effects += [f"{count(missing, 'ID')} not in the vocabulary"] if missing else []
    specials = "skips" if decoding.skip_special_tokens else "keeps"
    summary = f"Turns each ID back into its token, and {specials} special tokens."
    lanes = [lane("tokens", [Group(cells=[each]) for each in cells])]
    return plain_row("decoder", "Look up", summary, lanes, ", ".join(effects))


def decoded_row(decoding: DecodeTrace, window: Window) -> Row:
    letters = _decoded_letters(decoding, window, lambda span: span)
    effect = count(len(decoding.decoded or ""), "character")
    return plain_row("result", "", "The decoded strings, joined.", [_lane(letters)], effect)


def round_trips(trace: Trace) -> bool:
    """Returns whether the decoded text is the input, less the special tokens that were skipped.

    A pair comes back as one text, with or without a space between the two.
    """
    texts = [trace.text] if trace.pair is None else [trace.text, trace.pair]
    encoding, decoding = trace.encoding, trace.decoding
    if (
        encoding is not None
        and decoding
        and trace.model_step
        and len(decoding.used) < len(encoding)
    ):
        kept: list[list[str]] = [list(text) for text in texts]
        for index in set(range(len(encoding))).difference(decoding.used):
            if (origin := encoding.origins[index]) is not None and encoding.kinds[index] == "added":
                start, end = encoding.spans[index]
                kept[origin >= len(trace.model_step.after[0])][start:end] = [""] * (end - start)
        texts = list(map("".join, kept))
    return trace.decoded in ("".join(texts), " ".join(texts))


def comparison_row(
    trace: Trace, decoding: DecodeTrace, window: Window, ids: Window, to_input: ToInput
) -> Row:
    # The two windows end in different places, so each is compared with a margin.
    source_parts = [_input_letters(trace, each) for each in window.with_margins(MARGIN_CHARACTERS)]
    id_parts = ids.with_margins(MARGIN_IDS)
    decoded_parts = [_decoded_letters(decoding, each, to_input) for each in id_parts]
    source, decoded = source_parts[1], decoded_parts[1]
    if round_trips(trace):
        lanes = [_lane(decoded)]
        effect = "The same as the input" if trace.pair is None else "The two texts, joined"
        if trace.pair is None and trace.decoded != trace.text:
            effect += ", less the skipped special tokens"
    else:
        lost, gained = _differences(source_parts, decoded_parts)
        if trace.pair is None:
            lanes = [_lane(source, lost, "lost", "Input")]
        else:
            split = sum(span[0] < len(trace.text) for _, span in source)
            later = {index - split for index in lost}
            sides = ((source[:split], lost, "A"), (source[split:], later, "B"))
            lanes = [_lane(side, marked, "lost", name) for side, marked, name in sides if side]
        lanes.append(_lane(decoded, gained, "gained", "Decoded"))
        effect = "Differs from the input"
    return plain_row("result", "", "The decoded text, compared with the input.", lanes, effect)


def _input_letters(trace: Trace, window: Window) -> Letters:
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


def _differences(
    source: Sequence[Letters], decoded: Sequence[Letters]
) -> tuple[set[int], set[int]]:
    """Returns each window's unmatched indexes. A side is given as margin, window, margin."""
    before, after = ("".join(letter for letter, _ in chain(*side)) for side in (source, decoded))
    lost, gained = set(range(len(before))), set(range(len(after)))
    # Not difflib, which takes seconds on a window of one repeated letter.
    for same in Indel.opcodes(before, after).as_matching_blocks():
        lost.difference_update(range(same.a, same.a + same.size))
        gained.difference_update(range(same.b, same.b + same.size))
    return {at - len(source[0]) for at in lost}, {at - len(decoded[0]) for at in gained}


def _lane(letters: Letters, marked: Collection[int] = (), mark: str = "", name: str = "") -> Lane:
    note = "Not in the decoded text" if mark == "lost" else "Not in the input"
    cells, previous = [], ""
    for index, (letter, span) in enumerate(letters):
        style = {"mark": mark, "note": note} if index in marked else {}
        cells.append(character_cell(letter, previous, span, **style))
        previous = letter
    return lane("text", [Group(cells=cells)] if cells else [], name)
