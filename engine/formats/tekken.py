"""Mistral's tekken.json: tiktoken ranks and their pattern, numbered after the control tokens."""

from __future__ import annotations

import json

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.formats import components as c
from tokenloupe.engine.formats import tiktoken
from tokenloupe.engine.formats.imported import Contents, Imported, Origin, find_by_start
from tokenloupe.engine.limits import MAX_JSON_VALUES
from tokenloupe.engine.schema.document import Json, lone_surrogate

START = rb'(?s)\s*\{(?!.*"added_tokens").*"(default_num_special_tokens|token_bytes|is_control)"\s*:'
MAX_CONTROL_TOKENS = 50_000

# Files before version 11 need not list theirs.
DEFAULT_CONTROL_TOKENS = """<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS]
    [TOOL_RESULTS] [/TOOL_RESULTS] [TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE]
    [SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]"""
NOTE = (
    "As in mistral-common, control tokens such as [INST] are never matched in a text, and they "
    "decode to nothing. No BOS or EOS is added."
)


def matches(files: Contents) -> bool:
    return bool(find_by_start(files, START))


def to_document(files: Contents) -> Imported:
    name = find_by_start(files, START)
    content = _parse(files[name], name)
    config = _field(content, "config", dict, name)
    size = _field(config, "default_vocab_size", int, name)
    reserved = _field(config, "default_num_special_tokens", int, name)
    entries = _field(content, "vocab", list, name)
    if not 0 <= reserved <= min(size, MAX_CONTROL_TOKENS) or size > reserved + len(entries):
        raise TokenizerError(
            f"{name} promises {size:,} tokens, of which {reserved:,} are control tokens, but it "
            f"lists {len(entries):,} ordinary ones."
        )
    tokens = [_token(entry, rank, name) for rank, entry in enumerate(entries[: size - reserved])]
    control = _control_tokens(content, reserved, name)
    ranks = c.numbered([*control, *tokens], name)
    control_ids = {token: ranks.pop(token) for token in control}
    document = c.document(
        tiktoken.ranked_model(ranks, control_ids, name),
        pre_tokenizers=tiktoken.pre_tokenizers(_field(config, "pattern", str, name)),
        decoders=[*c.drop_in_decoding(control), c.BYTE_LEVEL_DECODER],
    )
    return Imported(document, Origin("Tekken file", "mistral-common", [name], notes=[NOTE]))


def _parse(data: bytes, name: str) -> Json:
    """The schema's parser keeps digits and repeated keys, which doubles the time and is no use."""
    if sum(map(data.count, b",[{")) > MAX_JSON_VALUES:
        raise TokenizerError(f"{name} holds more than {MAX_JSON_VALUES:,} values.")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise TokenizerError(f"{name} is not valid JSON: {error}. Is it cut short?") from None


def _field(parent: Json, key: str, kind: type, name: str) -> Json:
    value = parent.get(key) if isinstance(parent, dict) else None
    if type(value) is not kind or (type(value) is str and (not value or lone_surrogate(value))):
        raise TokenizerError(f'{name} has no valid "{key}", which a Tekken file needs.')
    return value


def _token(entry: Json, rank: int, name: str) -> str:
    try:
        if entry["rank"] == rank:
            return tiktoken.from_base64(entry["token_bytes"])
    except (LookupError, TypeError, ValueError):
        pass
    raise TokenizerError(
        f'Entry {rank} of the vocabulary in {name} needs that "rank", and "token_bytes" in base64.'
    )


def _control_tokens(content: Json, count: int, name: str) -> list[str]:
    tokens = DEFAULT_CONTROL_TOKENS.split()
    if content.get("special_tokens") is not None:
        entries = _field(content, "special_tokens", list, name)
        tokens = [_field(entry, "token_str", str, name) for entry in entries]
    if len(tokens) > count:
        raise TokenizerError(f"{name} has {len(tokens):,} control tokens, but room for {count:,}.")
    return [*tokens, *(f"<SPECIAL_{number}>" for number in range(len(tokens), count))]
