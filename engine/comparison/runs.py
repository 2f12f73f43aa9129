"""One tokenizer's result on a text, and the verdict on two of them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, get_args

from tokenloupe.engine.comparison.records import Verdict
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.token_text import TokenSpelling, has_partial_character

GRAVITY: dict[Verdict, int] = {name: rank for rank, name in enumerate(get_args(Verdict))}


class Question(NamedTuple):
    text: str
    pair: str | None = None
    add_special_tokens: bool = True


class Cut(NamedTuple):
    """Where a token lies, without the spaces round it: vocabularies attach those in many ways."""

    span: Span
    part: int  # its bytes, if it holds only a part of a character, and else 0


class Run:
    def __init__(self, tokenizer: Tokenizer, question: Question) -> None:
        self.tokenizer = tokenizer
        self.trace = tokenizer.trace(*question)

    @property
    def error(self) -> TokenizerError | None:
        return self.trace.decoding.error if self.trace.decoding else self.trace.error

    @cached_property
    def decoded_with_specials(self) -> str | None:
        decoding = self.trace.decoding
        if decoding is None or len(decoding.used) == len(decoding.ids):
            return self.trace.decoded
        return self.tokenizer.trace_decode(decoding.ids, skip_special_tokens=False).decoded

    @cached_property
    def model_ids(self) -> list[int]:
        """The text's own tokens: before truncation, special tokens and padding."""
        step = self.trace.model_step
        return [each for part in step.after for each in part.ids] if step else []

    @cached_property
    def cuts(self) -> list[Cut]:
        return list(self._cuts())

    def _cuts(self) -> Iterator[Cut]:
        if not (step := self.trace.model_step):
            return
        text, spelling = self.trace.joined_text, TokenSpelling.of(self.tokenizer.pipeline)
        tokens = (token for part in step.after for token in part.tokens)
        for origin, token in enumerate(tokens):
            start, end = step.span_of(origin)
            source = text[start:end]
            if core := source.strip():
                start += len(source) - len(source.lstrip())
                end = start + len(core)
            elif not source and text[start - 1 : start].isspace():
                start -= 1  # a marker that was put in where a space had been taken out
            read = "" if source.isascii() else spelling.text(token, word_spaces=True).strip(" ")
            part = len(read.encode(errors="surrogateescape")) if has_partial_character(read) else 0
            yield Cut((start, end), part)

    def outcome(self, *, offsets: bool) -> tuple[object, ...]:
        """All that counts when two results are compared. A token's spelling does not."""
        encoding = self.trace.encoding
        failure = self.error and self.error.problems[0].message
        if encoding is None:
            return (failure,)
        numbers = encoding.ids, encoding.type_ids, encoding.attention_mask
        texts = self.trace.decoded, self.decoded_with_specials
        return failure, *numbers, *texts, offsets and encoding.offsets


def both_have_offsets(a: Tokenizer, b: Tokenizer) -> bool:
    return a.pipeline.dialect.reports_offsets and b.pipeline.dialect.reports_offsets


def same_ids(a: Run, b: Run) -> bool:
    first, second = a.trace.encoding, b.trace.encoding
    return first is not None and second is not None and first.ids == second.ids


def differ(a: Run, b: Run) -> bool:
    offsets = both_have_offsets(a.tokenizer, b.tokenizer)
    return a.outcome(offsets=offsets) != b.outcome(offsets=offsets)


def verdict_on(a: Run, b: Run) -> Verdict:
    first, second = a.trace.encoding, b.trace.encoding
    if first is None or second is None:
        return "both_fail" if first is second else "one_fails"
    if bool(a.error) != bool(b.error):
        return "one_fails"
    if first.ids != second.ids:
        ours, theirs = ([at for at in each.origins if at is not None] for each in (first, second))
        if len(ours) != len(theirs):
            return "cuts"
        if [a.model_ids[at] for at in ours] == [b.model_ids[at] for at in theirs]:
            return "special_tokens"
        return "ids" if [a.cuts[at] for at in ours] == [b.cuts[at] for at in theirs] else "cuts"
    if (first.type_ids, first.attention_mask) != (second.type_ids, second.attention_mask):
        return "special_tokens"
    if a.error:
        return "both_fail"
    if (a.trace.decoded, a.decoded_with_specials) != (b.trace.decoded, b.decoded_with_specials):
        return "decoded"
    if both_have_offsets(a.tokenizer, b.tokenizer) and first.offsets != second.offsets:
        return "offsets"
    return "identical"
