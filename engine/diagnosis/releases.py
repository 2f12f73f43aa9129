"""Whether `tokenizers` 0.23 and 1.0 each load the file, and treat it alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from tokenloupe.engine.diagnosis.finding import Code, Finding
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.errors import Problem, TokenizerError
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.text.dialect import LAYOUT_2
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.steps import Part
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.wording import named

REFUSED = Code("refused-by-1.0", "warning", "tokenizers 0.23 loads the file, but 1.0 does not.")
DIFFER = Code("releases-differ", "warning", "tokenizers 0.23 and 1.0 give different results.")
NEEDS = Code("needs-1.0", "note", "tokenizers 1.0 loads the file, but 0.23 does not.")

_twins: WeakKeyDictionary[Tokenizer, Tokenizer | list[Problem]] = WeakKeyDictionary()


def _as_release_one(folder: ModelFolder) -> Tokenizer | list[Problem]:
    """The same document as 1.0 runs it, or else why it refuses."""
    tokenizer = folder.loaded
    if tokenizer and tokenizer in _twins:
        return _twins[tokenizer]
    twin: Tokenizer | list[Problem]
    try:
        twin = Tokenizer(folder.document, (), tokenizer.pipeline if tokenizer else None, LAYOUT_2)
        refused: list[Problem] = [note for note in twin.notes if note.is_refused]
        twin = refused or twin
    except TokenizerError as error:
        twin = list(error.problems)
    if tokenizer:
        _twins[tokenizer] = twin
    return twin


def loading(folder: ModelFolder) -> Iterator[Finding]:
    if not isinstance(folder.document, dict):
        return
    is_refused = not folder.loaded or any(n.is_refused and n.pointer for n in folder.notes)
    if folder.document.get("version") == LAYOUT_2.layout:
        if not is_refused:
            message = "tokenizers 0.23 and earlier cannot load this file: it is in layout 2.0."
            yield NEEDS.at("/version", message)
        return
    twin = _as_release_one(folder)
    if isinstance(twin, Tokenizer):
        if not folder.loaded:
            message = "tokenizers 1.0 does load this file: it is less strict than 0.23 about this."
            yield NEEDS.at((each.pointer for each in folder.problems), message)
    elif not is_refused:
        for each in twin:
            if "Tokenloupe" not in each.message:  # that is our own limit, not the library's
                message = (
                    f"The file will stop loading after an upgrade of the library. {each.message}"
                )
                yield REFUSED.at(each.pointer, message)


def disagreements(subject: Subject, traces: Iterable[Trace]) -> Iterator[Finding]:
    """`traces` are by `subject.tokenizer`, of single texts."""
    twin = _as_release_one(ModelFolder.open(subject.tokenizer)) if subject.is_layout_1 else None
    if not isinstance(twin, Tokenizer):
        return
    found: dict[str, tuple[str, str]] = {}
    for old in traces:
        new = twin.trace(old.text, old.pair, old.add_special_tokens)
        if old.encoding is None or new.encoding is None:
            continue
        if old.encoding.ids != new.encoding.ids:
            effect = _first_other_tokens(old.encoding, new.encoding)
        elif old.decoded != new.decoded:
            effect = (
                f"1.0 decodes {quoted(new.decoded or '')}, and 0.23 {quoted(old.decoded or '')}"
            )
        else:
            continue
        found.setdefault(_where_they_part(old, new), (effect, old.text))
    if found:
        effect, text = next(iter(found.values()))
        message = f"The result depends on the library's release. For {quoted(text)}, {effect}."
        yield DIFFER.at(found, message, text)


def _first_other_tokens(old: Encoding, new: Encoding) -> str:
    pairs = enumerate(zip(old.ids, new.ids, strict=False))
    at = next((at for at, (a, b) in pairs if a != b), min(len(old), len(new)))
    before, after = (
        named(each.tokens[at : at + 3]) if at < len(each) else "nothing" for each in (old, new)
    )
    return f"1.0 gives {after} where 0.23 gives {before}"


def _where_they_part(old: Trace, new: Trace) -> str:
    """The two have these stages in common, step for step."""
    early = ("added_tokens", "normalizer")
    for before, after in zip(old.steps, new.steps, strict=False):
        if before.stage in early and _texts(before.output) != _texts(after.output):
            return before.pointer
    if list(old.pre_tokens) != list(new.pre_tokens):
        return "/pre_tokenizer"
    for stage in ("model", "truncation", "post_processor", "padding"):
        last = [[s for s in trace.steps if s.stage == stage][-1:] for trace in (old, new)]
        ids = [[part.id for step in steps for part in step.output] for steps in last]
        if ids[0] != ids[1]:
            return f"/{stage}"
    is_skipped_alike = old.decoding and new.decoding and old.decoding.used == new.decoding.used
    return "/decoder" if is_skipped_alike else "/added_tokens"


def _texts(parts: Iterable[Part]) -> list[tuple[str, int | None]]:
    return [(part.text, part.id) for part in parts]
