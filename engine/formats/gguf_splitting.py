"""How llama.cpp splits a text for each name in `tokenizer.ggml.pre`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tokenloupe.engine.formats import components as c
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.text.patterns.published import (
    CONTRACTIONS,
    GPT2,
    LLAMA3,
    PREFIX,
    QWEN2,
    SPACES,
    by_case,
)


class Splitting(NamedTuple):
    patterns: Sequence[str]  # each cuts the pieces that the one before has left
    ignore_merges: bool = False
    adds_bos: bool = False  # unless the file says otherwise

    def pre_tokenizers(self) -> list[Json]:
        steps = [_DIGITS if pattern == _DIGIT else c.split(pattern) for pattern in self.patterns]
        if self.patterns[-1] == GPT2:
            return [*steps[:-1], c.byte_level()]
        return [*steps, c.byte_level(use_regex=False)]


_DIGIT, _DIGITS = r"\p{N}", {"type": "Digits", "individual_digits": True}
_THREE_DIGITS = "[0-9][0-9][0-9]"
_BLOOM = r" ?[^(\s|.,!?…。，、।۔،)]+"
# llama.cpp tells upper from lower case only in ASCII, and takes no combining mark into a word.
_UPPER, _LOWER = r"[\p{L}&&[^a-z]]", r"[\p{L}&&[^A-Z]]"
_SIGNS = r"[\p{P}\p{S}&&[^~]]"  # to llama.cpp, ~ is no symbol
_DEEPSEEK3 = (
    rf"[!-/:-@\[-`{{-~][A-Za-z]+|[^\r\n\p{{L}}{_SIGNS}]?[\p{{L}}\p{{M}}]+| ?{_SIGNS}+[\r\n]*"
    f"|{SPACES}"
)
_QWEN35 = (
    rf"{CONTRACTIONS}|{PREFIX}[\p{{L}}\p{{M}}]+|\p{{N}}| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+[\r\n]*"
    f"|{SPACES}"
)

_BY_NAMES = {
    "default": Splitting([r"[\p{P}$+<=>^~|]+", GPT2, r"\p{N}+", _THREE_DIGITS]),
    "gpt-2 phi-2 mpt olmo jais gigachat exaone4 modern-bert roberta-bpe granite-docling": Splitting(
        [GPT2]
    ),
    "llama-bpe llama3 llama-v3 falcon3 falcon-h1 lfm2 pixtral": Splitting([LLAMA3], True, True),
    "dbrx smaug-bpe glm4 chatglm-bpe": Splitting([LLAMA3]),
    "qwen2 deepseek-r1-qwen stablelm2 hunyuan megrez grok-2": Splitting([QWEN2]),
    "qwen35": Splitting([_QWEN35]),
    "smollm starcoder refact command-r codeshell exaone minerva-7b": Splitting([_DIGIT, GPT2]),
    "falcon": Splitting([r"[\p{P}$+<=>^~|`]+", GPT2, _THREE_DIGITS]),
    "deepseek-coder": Splitting(
        [r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", r"[\x{800}-\x{9FA5}\x{AC00}-\x{D7FF}&&\S]+", _DIGIT]
    ),
    "deepseek-v3 hunyuan-dense": Splitting([r"\p{N}{1,3}", "[一-龥\u3040-ヿ]+", _DEEPSEEK3]),
    "tekken": Splitting([by_case(_UPPER, _LOWER, "", _DIGIT)], True, True),
    "gpt-4o llama4 minimax-m2": Splitting(
        [by_case(_UPPER, _LOWER, f"{CONTRACTIONS}?", r"\p{N}{1,3}")]
    ),
    "bloom poro-chat gpt3-finnish": Splitting([_BLOOM]),
    "viking": Splitting([_BLOOM, _DIGIT]),
}
SPLITTINGS = {name: each for names, each in _BY_NAMES.items() for name in names.split()}
