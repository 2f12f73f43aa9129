"""Checks that `tokenizers` 0.23 and 1.0 both load the file, and agree."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.probe_texts import probe_texts
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.rules.added_tokens import AMBIGUOUS
from tokenloupe.engine.diagnosis.rules.space_markers import MARKER_CAUSES
from tokenloupe.engine.diagnosis.rules.vocabulary_ids import SHARED_ID
from tokenloupe.engine.errors import Problem, TokenizerError
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.text.dialect import LAYOUT_2
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.wording import join_quoted

REFUSED = Code("refused-by-1.0", "warning", "tokenizers 1.0 refuses the file.", per_pointer=True)
DIFFER = Code(
    "releases-differ",
    "warning",
    "tokenizers 0.23 and 1.0 give different results.",
    [*MARKER_CAUSES, SHARED_ID, AMBIGUOUS],
)
NEEDS = Code("needs-1.0", "note", "tokenizers 1.0 loads the file, but 0.23 does not.")

_loaded_as_1_0: WeakKeyDictionary[Tokenizer, Tokenizer | list[Problem]] = WeakKeyDictionary()


def _load_as_1_0(folder: ModelFolder) -> Tokenizer | list[Problem]:
    """Returns the tokenizer as 1.0 runs it, or the reasons why 1.0 refuses it."""
    tokenizer = folder.loaded
    if tokenizer and tokenizer in _loaded_as_1_0:
        return _loaded_as_1_0[tokenizer]
    as_1_0: Tokenizer | list[Problem]
    try:
        as_1_0 = Tokenizer(folder.document, (), tokenizer.pipeline if tokenizer else None, LAYOUT_2)
        as_1_0 = [note for note in as_1_0.notes if note.is_refused] or as_1_0
    except TokenizerError as error:
        as_1_0 = list(error.problems)
    if tokenizer:
        _loaded_as_1_0[tokenizer] = as_1_0
    return as_1_0


@check(220, "folder", is_symptom=True)
def loading(folder: ModelFolder) -> Findings:
    if not isinstance(folder.document, dict):
        return
    is_refused = not folder.loaded or any(n.is_refused and n.pointer for n in folder.notes)
    if folder.document.get("version") == LAYOUT_2.layout:
        if not is_refused:
            message = "tokenizers 0.23 and earlier cannot load this file: it is in layout 2.0."
            yield NEEDS.at("/version", message)
        return
    as_1_0 = _load_as_1_0(folder)
    if isinstance(as_1_0, Tokenizer):
        if not folder.loaded:
            message = "tokenizers 1.0 does load this file: it is less strict than 0.23 about this."
            yield NEEDS.at((each.pointer for each in folder.problems), message)
    elif not is_refused:
        for each in as_1_0:
            if not each.is_own_limit:
                message = f"The file will not load after a library upgrade. {each.message}"
                yield REFUSED.at(each.pointer, message)


@check(220, is_symptom=True, is_cached=True)
def on_probe_texts(context: Context) -> Findings:
    trace = context.trace if context.unlimited is context.tokenizer else context.tokenizer.trace
    return _compare(context, map(trace, probe_texts(context)))


@check(220, "text")
def on_text(context: Context, trace: Trace) -> Findings:
    return _compare(context, [trace])


def _compare(context: Context, traces: Iterable[Trace]) -> Findings:
    as_1_0 = _load_as_1_0(context.folder) if context.is_layout_1 else None
    if not isinstance(as_1_0, Tokenizer):
        return
    found: dict[str, tuple[str, str]] = {}
    for old in traces:
        new = as_1_0.trace(old.text, old.pair, old.add_special_tokens)
        if old.encoding is None or new.encoding is None:
            continue
        if old.encoding.ids != new.encoding.ids:
            effect = _describe_first_difference(old.encoding, new.encoding)
        elif old.decoded != new.decoded:
            effect = f"1.0 decodes {quoted(new.decoded or '')}, 0.23 {quoted(old.decoded or '')}"
        else:
            continue
        found.setdefault(_first_differing_stage(old, new), (effect, old.text))
    if found:
        effect, text = next(iter(found.values()))
        message = f"The result depends on the library's release. For {quoted(text)}, {effect}."
        yield DIFFER.at(found, message, text)


def _describe_first_difference(old: Encoding, new: Encoding) -> str:
    pairs = enumerate(zip(old.ids, new.ids, strict=False))
    at = next((at for at, (a, b) in pairs if a != b), min(len(old), len(new)))
    before, after = (
        join_quoted(e.tokens[at : at + 3]) if at < len(e) else "nothing" for e in (old, new)
    )
    return f"1.0 gives {after} where 0.23 gives {before}"


def _first_differing_stage(old: Trace, new: Trace) -> str:
    """Returns the pointer of the first stage whose output differs between the traces."""
    for steps in zip(old.steps, new.steps, strict=False):
        if steps[0].stage in ("added_tokens", "normalizer"):
            before, after = ([(part.text, part.id) for part in each.output] for each in steps)
            if before != after:
                return steps[0].pointer
    if list(old.pre_tokens) != list(new.pre_tokens):
        return "/pre_tokenizer"
    for stage in ("model", "truncation", "post_processor", "padding"):
        last = [[s for s in trace.steps if s.stage == stage][-1:] for trace in (old, new)]
        ids = [[part.id for step in each for part in step.output] for each in last]
        if ids[0] != ids[1]:
            return f"/{stage}"
    is_skipped_alike = old.decoding and new.decoding and old.decoding.used == new.decoding.used
    return "/decoder" if is_skipped_alike else "/added_tokens"
