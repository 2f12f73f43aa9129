"""Runs a tokenizer on a text, and gives the verdict on two such runs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple, get_args

from tokenloupe.engine.comparison.records import Verdict
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.token_text import TokenSpelling, has_partial_character

SEVERITY: dict[Verdict, int] = {name: rank for rank, name in enumerate(get_args(Verdict))}


class TextInput(NamedTuple):
    text: str
    pair: str | None = None
    add_special_tokens: bool = True


class TokenExtent(NamedTuple):
    """A token's span without surrounding spaces, which vocabularies attach in different ways."""

    span: Span
    partial_bytes: int  # its length in bytes if it holds a partial character, else 0


class Run:
    def __init__(self, tokenizer: Tokenizer, inputs: TextInput) -> None:
        self.tokenizer, self.inputs = tokenizer, inputs
        self.trace = tokenizer.trace(*inputs)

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
        """Returns the model's IDs, before truncation, special tokens and padding."""
        step = self.trace.model_step
        return [each for part in step.after for each in part.ids] if step else []

    @cached_property
    def extents(self) -> list[TokenExtent]:
        if not (step := self.trace.model_step):
            return []
        tokens = [token for part in step.after for token in part.tokens]
        spans, spelling = map(step.span_of, count()), TokenSpelling.of(self.tokenizer.pipeline)
        return list(extents_of(self.trace.joined_text, spans, tokens, spelling))

    def outcome(self, *, offsets: bool) -> tuple[object, ...]:
        """Returns everything that counts when two runs are compared. Token spellings don't."""
        encoding = self.trace.encoding
        failure = self.error and self.error.problems[0].message
        if encoding is None:
            return (failure,)
        numbers = encoding.ids, encoding.type_ids, encoding.attention_mask
        texts = self.trace.decoded, self.decoded_with_specials
        return failure, *numbers, *texts, offsets and encoding.offsets


def extents_of(
    text: str, spans: Iterable[Span], tokens: Iterable[str], spelling: TokenSpelling
) -> Iterator[TokenExtent]:
    for token, (start, end) in zip(tokens, spans, strict=False):
        source = text[start:end]
        if core := source.strip():
            start += len(source) - len(source.lstrip())
            end = start + len(core)
        elif not source and text[start - 1 : start].isspace():
            start -= 1  # a marker inserted in place of a removed space
        read = "" if source.isascii() else spelling.text(token, word_spaces=True).strip(" ")
        part = len(read.encode(errors="surrogateescape")) if has_partial_character(read) else 0
        yield TokenExtent((start, end), part)


def both_have_offsets(a: Run, b: Run) -> bool:
    return all(run.tokenizer.pipeline.dialect.reports_offsets for run in (a, b))


def differing_extents(a: Run, b: Run) -> list[Span]:
    """Returns the spans of the tokens that only one of the runs has."""
    ours, theirs = Counter(a.extents), Counter(b.extents)
    return sorted(each.span for each in (ours - theirs) + (theirs - ours))


def same_ids(a: Run, b: Run) -> bool:
    first, second = a.trace.encoding, b.trace.encoding
    return first is not None and second is not None and first.ids == second.ids


def differ(a: Run, b: Run) -> bool:
    offsets = both_have_offsets(a, b)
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
        same_split = [a.extents[at] for at in ours] == [b.extents[at] for at in theirs]
        return "ids" if same_split else "cuts"
    if (first.type_ids, first.attention_mask) != (second.type_ids, second.attention_mask):
        return "special_tokens"
    if a.error:
        return "both_fail"
    if (a.trace.decoded, a.decoded_with_specials) != (b.trace.decoded, b.decoded_with_specials):
        return "decoded"
    if both_have_offsets(a, b) and first.offsets != second.offsets:
        return "offsets"
    return "identical"
