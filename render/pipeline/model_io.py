"""Results for a prompt and its completion, a stream of IDs, and words with labels."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from tokenloupe.engine import Encoding, Tokenizer
from tokenloupe.engine.model_io import IGNORED, Completion, StreamStep
from tokenloupe.engine.text import Span, quoted
from tokenloupe.engine.wording import count, join_quoted
from tokenloupe.render.pipeline.passage import Passage, passage_of_tokens
from tokenloupe.render.pipeline.result import Figure, figure

View = dict[str, Any]


def completion_view(tokenizer: Tokenizer, result: Completion, stop: str) -> View:
    joined, (prompt, rest), differing = result.joined, result.apart, result.differing
    shifted = [(start + result.cut, end + result.cut) for start, end in rest.spans]
    tokens = [*prompt.tokens, *rest.tokens]
    first = _passage(tokenizer, result.text, joined.tokens, joined.ids, joined.spans)
    second = _passage(
        tokenizer, result.text, tokens, [*prompt.ids, *rest.ids], [*prompt.spans, *shifted]
    )
    for passage, changed in zip((first, second), differing, strict=True):
        passage["classes"] = dict.fromkeys(changed, "flagged")
    notes = ["Joined and apart, the IDs are the same."]
    if any(differing):
        one, other = (
            join_quoted(each[changed.start : changed.stop]) if changed else "nothing"
            for each, changed in zip((joined.tokens, tokens), differing, strict=True)
        )
        notes = [f"Apart gives {other} where joined gives {one}.", _safe_cut(result)]
    if found := result.find_stop(stop):
        first["classes"] |= dict.fromkeys(found[1], "flagged")
        first["notes"] = dict.fromkeys(found[1], "straddles the stop string")
        across = [joined.tokens[at] for at in found[1]]
        notes.append(
            f"The stop string is straddled by {join_quoted(across)}, so its own IDs do not occur."
            if across
            else "The stop string starts and ends between tokens."
        )
    elif stop:
        notes.append("The stop string is not in the completion.")
    apart: Figure = f"{len(prompt):,} + {len(rest):,}", "tokens", ""
    sides = [_side("Joined", first, figure(len(joined), "token")), _side("Apart", second, apart)]
    return _view(sides, " ".join(notes))


def _safe_cut(result: Completion) -> str:
    if (cut := result.safe_cut) is None:
        return "No cut near the prompt's end gives the joined IDs."
    before, after = result.text[max(cut - 20, 0) : cut], result.text[cut:]
    return f"The last safe cut is at {cut:,}, between {quoted(before)} and {quoted(after, 20)}."


def stream_view(steps: Sequence[StreamStep]) -> View:
    ids, spans = [step.id for step in steps], [(at, at + 1) for at in range(len(steps))]
    alone = passage_of_tokens("", [step.alone for step in steps], ids, spans, False)
    emitted = passage_of_tokens("", [step.emitted or "" for step in steps], ids, spans, False)
    lost = [at for at, step in enumerate(steps) if step.loses_space]
    held = [at for at, step in enumerate(steps) if step.is_held]
    for passage, marked, note in ((alone, lost, "space lost"), (emitted, held, "held back")):
        passage["classes"] = dict.fromkeys(marked, "flagged")
        passage["notes"] = dict.fromkeys(marked, note)
    sides = [
        _side("Each alone", alone, figure(len(lost), "lost space", "unknown")),
        _side("Streamed", emitted, (f"{len(held):,}", "held back", "unknown" if held else "")),
    ]
    is_same = "".join(s.alone for s in steps) == "".join(s.emitted or "" for s in steps)
    note = f"Decoding each token alone gives {'the same' if is_same else 'another'} text."
    if steps and steps[-1].is_held:
        note += " The last bytes are never emitted, since they complete no character."
    return _view(sides, note)


def words_view(
    tokenizer: Tokenizer, words: Sequence[str], encoding: Encoding, labels: Sequence[str | int]
) -> View:
    text, starts = " ".join(words), [0, *accumulate(len(word) + 1 for word in words)]
    spans = [
        (len(text) + 1 + at, len(text) + 2 + at)
        if word is None
        else (starts[word] + start, starts[word] + end)
        for at, (word, (start, end)) in enumerate(
            zip(encoding.word_ids, encoding.spans, strict=True)
        )
    ]
    passage = _passage(tokenizer, text, encoding.tokens, encoding.ids, spans)
    passage |= _labelled(labels)
    figures = [figure(len(encoding), "token"), figure(len(words), "word")]
    seen = set(encoding.word_ids)
    lost = [word for at, word in enumerate(words) if at not in seen]
    note = f"No token, and so no label, is left for {join_quoted(lost)}." if lost else ""
    return _view([{"name": "", "figures": figures, "passage": passage}], note)


def with_labels(view: View, labels: Sequence[bool]) -> View:
    """Greys the ignored IDs in the result of decoding. `labels` is true for each -100."""
    [side] = view["sides"]
    if len(labels) != len(side["passage"]["items"]):
        counts = f"{count(len(labels), 'label')} for {count(len(side['passage']['items']), 'ID')}"
        return view | {"summary": f"There are {counts}, so they are not shown."}
    passage = side["passage"] | {"classes": {at: "ignored" for at, it in enumerate(labels) if it}}
    loss = len(labels) - len(passage["classes"])
    figures = [*side["figures"], (f"{loss:,}", "with loss", "" if loss else "dropped")]
    return view | {"sides": [side | {"passage": passage, "figures": figures}]}


def _labelled(labels: Sequence[str | int]) -> Passage:
    ignored = {at: "ignored" for at, label in enumerate(labels) if label == IGNORED}
    return {"classes": ignored, "notes": {at: str(label) for at, label in enumerate(labels)}}


def _passage(
    tokenizer: Tokenizer,
    text: str,
    tokens: Sequence[str],
    ids: Sequence[int],
    spans: Sequence[Span],
) -> Passage:
    return passage_of_tokens(text, tokens, ids, spans, tokenizer.pipeline.byte_level)


def _side(title: str, passage: Passage, amount: Figure) -> dict[str, Any]:
    return {"name": "", "figures": [(title, "", ""), amount], "passage": passage}


def _view(sides: list[dict[str, Any]], summary: str) -> View:
    return {
        "sides": sides,
        "notices": [],
        "summary": summary,
        "hint": "Point at a token for its ID.",
    }
