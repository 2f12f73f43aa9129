"""Finds the field of the file that is responsible for a round-trip difference."""

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.round_trip.differences import Cause
from tokenloupe.engine.stages.component import Rewrite
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.trace.traces import Trace


def responsible_field(context: Context, trace: Trace, span: Span, cause: Cause) -> str:
    """Returns the field's pointer, or else its component's."""
    step, (start, end) = cause.step, span
    if isinstance(step, str):
        return _in_lookup(context, trace, end, cause)
    is_leading = False
    if step.stage == "normalizer" and cause.old.isspace():  # step.input is slow to build
        piece = next((p.span for p in step.input if p.span and p.span[1] > start), (0, 0))
        is_leading = not trace.text[piece[0] : start].strip()
    tokens = list(map(context.pipeline.spelling, cause.token_ids))
    change = Rewrite(cause.old, cause.new, tokens, is_leading, cause.makes_unknown)
    component, value = context.component_of(step), context.value(step.pointer)
    fields = component.fields_causing(change) if component and isinstance(value, dict) else ()
    return next((f"{step.pointer}/{name}" for name in fields if name in value), step.pointer)


def _in_lookup(context: Context, trace: Trace, end: int, cause: Cause) -> str:
    added = context.pipeline.added
    if cause.step == "skip":  # in 0.23 an entry is skipped too, if it is spelled like a special
        token_id = cause.token_ids[0]
        token_id = added.ids.get(context.pipeline.spelling(token_id), token_id)
        return f"{context.added_pointer(token_id)}/special"
    token_id = next((n for n in cause.token_ids if n in added.tokens), cause.token_ids[0])
    if token_id not in added.tokens:
        entry = context.model.vocab.tokens.get(token_id)
        return "/model/vocab" if entry is None else context.entry_pointer(entry)
    token, pointer = added.tokens[token_id], context.added_pointer(token_id)
    if not cause.old.isspace() or not (token.lstrip or token.rstrip):
        return f"{pointer}/{'normalized' if token.content in cause.old else 'id'}"
    is_before = trace.text[end:].lstrip().startswith(token.content.strip())
    is_left = token.lstrip and (is_before or not token.rstrip)
    return f"{pointer}/{'lstrip' if is_left else 'rstrip'}"
