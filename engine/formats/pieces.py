"""SentencePiece's vocabulary and whitespace rules as components. GGUF uses them too."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from math import isfinite

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.formats import components as c
from tokenloupe.engine.schema.document import Json, Number

SPACE = "▁"
CHARACTER_MAP_NOTE = (
    "A tokenizer.json applies the character map to one grapheme cluster at a time, so IDs can "
    "differ at combining marks, decomposed Hangul and CR LF."
)
UNIGRAM_TIES_NOTE = "Where two splits have the same score, as in -----, another may be chosen."
BPE_TIES_NOTE = (
    "Some pieces have equal scores. Where two of those overlap, another may merge first."
)


class PieceType(IntEnum):
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


def check_scores(scores: Sequence[float], name: str) -> None:
    if not all(map(isfinite, scores)):
        position = next(at for at, score in enumerate(scores) if not isfinite(score))
        raise TokenizerError(f"The score of piece {position} in {name} is not a finite number.")


def unigram(
    tokens: Sequence[str], scores: Iterable[float], unk_id: int | None, byte_fallback: bool
) -> Json:
    vocab = [[token, Number(repr(score))] for token, score in zip(tokens, scores, strict=True)]
    return {"type": "Unigram", "unk_id": unk_id, "byte_fallback": byte_fallback, "vocab": vocab}


def merges_by_score(ids: Mapping[str, int], scores: Sequence[float]) -> list[list[str]]:
    # A tie goes to the leftmost pair, which in a run of spaces is the one that has grown longest.
    return c.merges_into(sorted(ids, key=lambda token: (-scores[ids[token]], -len(token))), ids)


def bpe_notes(ids: Mapping[str, int], scores: Sequence[float]) -> list[str]:
    """Returns a note if merges tie, other than those of spaces, which `merges_by_score` settles."""
    counts = Counter(scores[at] for token, at in ids.items() if len(token.strip(SPACE)) > 1)
    return [BPE_TIES_NOTE] if max(counts.values(), default=0) > 1 else []


def normalizers(
    *, character_map: bytes = b"", collapse: bool = False, prefix: bool, suffix: bool = False
) -> list[Json]:
    steps = []
    if character_map:
        steps.append(
            {"type": "Precompiled", "precompiled_charsmap": b64encode(character_map).decode()}
        )
    if collapse:
        steps += [c.replace_regex(" {2,}", " "), c.replace_regex(r"\A | \z", "")]
    if prefix:
        steps.append({"type": "Prepend", "prepend": SPACE})
    if suffix:
        steps.append(c.replace_regex(r"\z", SPACE))
    return [*steps, c.replace(" ", SPACE)]


def decoders(*, byte_fallback: bool, prefix: bool) -> list[Json]:
    steps = [c.replace(SPACE, " ")]
    if byte_fallback:
        steps.append({"type": "ByteFallback"})
    steps.append({"type": "Fuse"})
    if prefix:
        steps.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    return steps
