"""tiktoken rank files: one token a line, in base64, with its rank."""

from __future__ import annotations

import hashlib
import re
from binascii import a2b_base64
from codecs import charmap_decode
from collections.abc import Mapping
from typing import NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.formats import components as c
from tokenloupe.engine.formats.imported import Contents, Imported, Origin, find_by_start
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.text.byte_alphabet import LETTER_OF
from tokenloupe.engine.text.patterns import Oniguruma, compiled
from tokenloupe.engine.text.patterns import published as patterns
from tokenloupe.engine.text.visible_text import quoted

START = rb"([A-Za-z0-9+/]+=* \d+\r?\n){3}"
PATTERNS = {
    "r50k_base": patterns.GPT2,
    "p50k_base": patterns.GPT2,
    "cl100k_base": patterns.CL100K,
    "o200k_base": patterns.O200K,
    "llama3": patterns.LLAMA3,
    "llama4": patterns.O200K,
    "qwen2": patterns.QWEN2,
}
DEFAULT_PATTERN = "cl100k_base"


class Known(NamedTuple):
    name: str
    special_tokens: Mapping[str, int]


def _numbered_from(first_id: int, names: str) -> dict[str, int]:
    """`a b_0-2` stands for <|a|>, <|b_0|>, <|b_1|> and <|b_2|>."""
    tokens = []
    for name in names.split():
        stem, _, last = name.partition("-")
        stem, _, first = stem.rpartition("_")
        tokens += [f"{stem}_{n}" for n in range(int(first), int(last) + 1)] if last else [name]
    return {f"<|{token}|>": token_id for token_id, token in enumerate(tokens, first_id)}


_LLAMA3 = """begin_of_text end_of_text reserved_special_token_0-1 finetune_right_pad_id step_id
    start_header_id end_header_id eom_id eot_id python_tag image reserved_special_token_2-245"""
_LLAMA4 = """begin_of_text end_of_text fim_prefix fim_middle fim_suffix header_start header_end eom
    eot step text_post_train_reserved_special_token_0-5 python_start python_end finetune_right_pad
    text_post_train_reserved_special_token_8-68 image_start image_end
    vision_reserved_special_token_0-1 tile_x_separator tile_y_separator
    vision_reserved_special_token_2-5 image vision_reserved_special_token_6 patch
    vision_reserved_special_token_7-1047 reasoning_reserved_special_token_0-7
    reasoning_thinking_start reasoning_thinking_end reserved_special_token_0-903"""
_CL100K = _numbered_from(100257, "endoftext fim_prefix fim_middle fim_suffix")

# By the start of the file's SHA-256.
KNOWN = {
    "306cd27f03c1a714": Known("r50k_base", {"<|endoftext|>": 50256}),
    "94b5ca7dff4d0076": Known("p50k_base", {"<|endoftext|>": 50256}),
    "223921b76ee99bde": Known("cl100k_base", _CL100K | {"<|endofprompt|>": 100276}),
    "446a9538cb6c348e": Known("o200k_base", {"<|endoftext|>": 199999, "<|endofprompt|>": 200018}),
    "82e9d31979e92ab9": Known("llama3", _numbered_from(128000, _LLAMA3)),
    "d0bdbaf59b0762c8": Known("llama4", _numbered_from(200000, _LLAMA4)),
}

_LETTERS = "".join(LETTER_OF[byte] for byte in range(256))
_RESPELLED = {"^": r"\A", "$": r"\z", r"\w": r"[\w\u200C\u200D]", r"\W": r"[^\w\u200C\u200D]"}
_ATOM = re.compile(
    r"(?s)(\\[pP](?:\{[^}]*\}|.)|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?[a-z^]*|.)(\{[\d,]+\}\+)?"
)


def matches(files: Contents) -> bool:
    return bool(find_by_start(files, START))


def to_document(files: Contents) -> Imported:
    name = find_by_start(files, START)
    data = files[name].replace(b"\r\n", b"\n")
    ranks = _read_ranks(data, name)
    known = KNOWN.get(hashlib.sha256(data).hexdigest()[:16])
    assumptions = []
    if not known:
        assumptions.append(
            f"The file holds no splitting pattern, so that of {DEFAULT_PATTERN} was assumed. If "
            "the model has another, the IDs are wrong: choose it in the sidebar, or with "
            "the --pattern of tokenloupe convert."
        )
    pattern = known.name if known else DEFAULT_PATTERN
    special_tokens = known.special_tokens if known else {}
    document = c.document(
        ranked_model(ranks, special_tokens, name),
        added_tokens=[c.added_token(number, token) for token, number in special_tokens.items()],
        pre_tokenizers=pre_tokenizers(PATTERNS[pattern]),
        decoders=[c.BYTE_LEVEL_DECODER],
    )
    kind = f"tiktoken rank file of {known.name}" if known else "tiktoken rank file"
    notes = [] if known else ["The file lists no special tokens, so this tokenizer has none."]
    return Imported(document, Origin(kind, "tiktoken", [name], assumptions, notes, pattern))


def pattern_patch(pattern: str) -> list[Json]:
    """Returns a patch that sets a pattern: a name in `PATTERNS`, or one as tiktoken takes it."""
    steps = c.document(None, pre_tokenizers=pre_tokenizers(PATTERNS.get(pattern, pattern)))
    return [{"op": "add", "path": "/pre_tokenizer", "value": steps["pre_tokenizer"]}]


def _read_ranks(data: bytes, name: str) -> dict[str, int]:
    c.check_count(data.count(b"\n"), name)
    ranks: dict[str, int] = {}
    for number, line in enumerate(data.split(b"\n"), 1):
        if not line:
            continue
        try:
            encoded, rank = line.split()
            token = from_base64(encoded)
            if ranks.setdefault(token, int(rank)) != int(rank):
                raise TokenizerError(f"Line {number:,} of {name} repeats an earlier token.")
        except TokenizerError:
            raise
        except ValueError:
            raise TokenizerError(
                f"Line {number:,} of {name} is {quoted(line.decode(errors='replace'))}, but a "
                "tiktoken file has a token in base64 and its rank. Is the file cut short?"
            ) from None
    if len(set(ranks.values())) < len(ranks):
        raise TokenizerError(f"{name} gives two tokens the same rank. Is the file cut short?")
    return ranks


def from_base64(encoded: bytes | str) -> str:
    """Returns a token in the byte alphabet."""
    return charmap_decode(a2b_base64(encoded, strict_mode=True), "strict", _LETTERS)[0]


def ranked_model(ranks: Mapping[str, int], special_tokens: Mapping[str, int], name: str) -> Json:
    if missing := [byte for byte, letter in LETTER_OF.items() if letter not in ranks]:
        raise TokenizerError(
            f"{name} has no token for the byte 0x{min(missing):02X}, and tiktoken needs one for "
            "every byte. Is the file cut short?"
        )
    merges = c.merges_into(sorted(ranks, key=ranks.__getitem__), ranks)
    # An added token keeps its ID only if the model's vocabulary has it too.
    return c.bpe({**special_tokens, **ranks}, merges, ignore_merges=True)


def pre_tokenizers(pattern: str) -> list[Json]:
    if pattern == patterns.GPT2:
        return [c.byte_level()]
    translated = _ATOM.sub(_as_oniguruma, pattern)
    try:
        compiled(translated, Oniguruma)
    except TokenizerError as error:
        raise TokenizerError(f"The splitting pattern cannot be used. {error}") from None
    # tiktoken drops what its pattern does not match. The well-known ones match everything.
    matches_all = pattern in (*PATTERNS.values(), patterns.TEKKEN)
    split = c.split(translated) if matches_all else c.split(translated, "Removed", invert=True)
    return [split, c.byte_level(use_regex=False)]


def _as_oniguruma(match: re.Match[str]) -> str:
    r"""Respells what the two syntaxes read differently: `^`, `$`, `\w`, `\pL` and `{1,3}+`."""
    atom, possessive = match.groups()
    atom = _RESPELLED.get(atom) or re.sub(r"(\\[pP])(\w)", r"\1{\2}", atom)
    if possessive and atom == ")":
        raise TokenizerError(
            f"The splitting pattern has {possessive} after a group, which a tokenizer.json reads "
            "differently. Write it as an atomic group, (?>...)."
        )
    return f"(?>{atom}{possessive[:-1]})" if possessive else atom
