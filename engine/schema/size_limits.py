"""Limits the size of component settings and added tokens, before they are built.

The file size limit is not enough: compiled, they take hundreds of times as much memory.
"""

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_ADDED_CHARACTERS, MAX_COMPONENT_CHARACTERS
from tokenloupe.engine.schema.document import Json

_COMPONENTS = ("normalizer", "pre_tokenizer", "model", "post_processor", "padding", "decoder")
_TABLES = ("vocab", "merges")


def check_sizes(document: Json) -> None:
    if not isinstance(document, dict):
        return
    for key in _COMPONENTS:
        value = document.get(key)
        if key == "model" and isinstance(value, dict):
            value = {name: each for name, each in value.items() if name not in _TABLES}
        _check(_characters(value), MAX_COMPONENT_CHARACTERS, "These settings", f"/{key}")
    if isinstance(tokens := document.get("added_tokens"), list):
        contents = [each.get("content") for each in tokens if isinstance(each, dict)]
        _check(_characters(contents), MAX_ADDED_CHARACTERS, "The added tokens", "/added_tokens")


def _characters(value: Json) -> int:
    if isinstance(value, dict):
        return sum(len(key) + _characters(each) for key, each in value.items()) or 1
    if isinstance(value, list):
        return sum(map(_characters, value)) or 1
    return (len(value) or 1) if isinstance(value, str) else 1


def _check(size: int, limit: int, subject: str, pointer: str) -> None:
    if size > limit:
        raise TokenizerError.own_limit(
            f"{subject} hold {size:,} characters, and Tokenloupe's limit is {limit:,}. "
            "Remove or shorten some.",
            pointer,
        )
