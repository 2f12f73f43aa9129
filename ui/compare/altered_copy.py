"""Makes the example for Compare: a copy of a tokenizer with two settings changed."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.schema import Json, child
from tokenloupe.engine.trace import BpeWork

Operation = dict[str, Any]

MAX_CHARACTERS = 200
MAX_TRIED = 20
MAX_MERGES = 5000  # a longer list takes too long to edit for an example


def alteration(tokenizer: Tokenizer, text: str) -> list[Operation]:
    """Returns a patch with one change that alters the IDs of `text`, and one that does not."""
    text = text[:MAX_CHARACTERS].encode(errors="replace").decode()  # half a surrogate pair
    before = _ids(tokenizer, text)
    harmless = [] if tokenizer.document.get("truncation") else [_truncation(512)]
    for change in islice(_changes(tokenizer, text), MAX_TRIED):
        with suppress(TokenizerError):
            if _ids(tokenizer.patched([change]), text) not in (before, None):
                return [change] if change["path"] == "/truncation" else [change, *harmless]
    return harmless


def _ids(tokenizer: Tokenizer, text: str) -> list[int] | None:
    encoding = tokenizer.trace(text).encoding
    return None if encoding is None else list(encoding.ids)


def _changes(tokenizer: Tokenizer, text: str) -> Iterator[Operation]:
    """Yields mistakes that conversions make, the most instructive first."""
    document = tokenizer.document
    if len(document["model"].get("merges") or ()) <= MAX_MERGES:
        yield from _removed_merge(tokenizer, text)
    for slot in ("normalizer", "pre_tokenizer"):
        yield from _flipped_flags(document.get(slot), f"/{slot}")
    yield {"op": "add", "path": "/normalizer", "value": {"type": "Lowercase"}}
    for slot in ("normalizer", "pre_tokenizer", "post_processor"):
        yield from _removed_components(document.get(slot), f"/{slot}")
    yield _truncation(1)


def _removed_merge(tokenizer: Tokenizer, text: str) -> Iterator[Operation]:
    trace = tokenizer.trace(text)
    for index in range(min(len(trace.pre_tokens), 3) if trace.encoding else 0):
        if isinstance(work := trace.explain(index), BpeWork) and work.merges:
            yield {"op": "remove", "path": f"/model/merges/{work.merges[-1].rank}"}


def _removed_components(value: Json, pointer: str) -> Iterator[Operation]:
    if not value or value.get("type") != "Sequence":
        yield {"op": "add", "path": pointer, "value": None}
        return
    for key, members in value.items():
        for index in range(len(members)) if isinstance(members, list) else ():
            yield {"op": "remove", "path": f"{child(pointer, key)}/{index}"}


def _flipped_flags(value: Json, pointer: str) -> Iterator[Operation]:
    if isinstance(value, bool):
        yield {"op": "replace", "path": pointer, "value": not value}
    elif isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flipped_flags(member, child(pointer, key))


def _truncation(length: int) -> Operation:
    value = {"direction": "Right", "max_length": length, "strategy": "LongestFirst", "stride": 0}
    return {"op": "add", "path": "/truncation", "value": value}
