"""Post-processors add special tokens around the text, and set its type IDs.

Each takes the encoding in parts (at first, one per text) and returns parts. They are joined only
after the last post-processor.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.component import Component, TokenId
from tokenloupe.engine.text.charset import WHITESPACE_CHARACTERS
from tokenloupe.engine.text.visible_text import printable, quoted
from tokenloupe.engine.trace.encoding import (
    Encoding,
    as_sequence,
    concatenated,
    inserted,
    map_with_overflow,
    with_type,
)

NamedId = tuple[str, TokenId]  # `["[CLS]", 101]` in the file


class PostProcessor(Component):
    token_fields: ClassVar[tuple[str, ...]] = ()  # its fields that hold a `NamedId`

    @abstractmethod
    def process(self, parts: Sequence[Encoding], add_special_tokens: bool) -> list[Encoding]: ...

    @abstractmethod
    def special_count(self, is_pair: bool) -> int:
        """Returns how many tokens it adds. Truncation leaves room for them."""


@dataclass(frozen=True)
class BertProcessing(PostProcessor):
    cls: NamedId
    sep: NamedId

    token_fields = ("cls", "sep")

    def describe(self) -> str:
        return f"Puts {quoted(self.cls[0])} first, and {quoted(self.sep[0])} after each text."

    def special_count(self, is_pair: bool) -> int:
        return 3 if is_pair else 2

    def process(self, parts: Sequence[Encoding], add_special_tokens: bool) -> list[Encoding]:
        if not add_special_tokens:
            return list(parts)
        first = partial(_wrap, [self.cls], [self.sep], 0, 0)
        later = partial(_wrap, [], [self.sep], 1, 1)
        return [map_with_overflow(later if n else first, part) for n, part in enumerate(parts)]


@dataclass(frozen=True)
class RobertaProcessing(PostProcessor):
    cls: NamedId
    sep: NamedId
    trim_offsets: bool
    add_prefix_space: bool

    token_fields = ("cls", "sep")

    def describe(self) -> str:
        trims = ", and trims spaces from offsets" if self.trim_offsets else ""
        return f"Puts {quoted(self.cls[0])} first and {quoted(self.sep[0])} last{trims}."

    def special_count(self, is_pair: bool) -> int:
        return 4 if is_pair else 2

    def process(self, parts: Sequence[Encoding], add_special_tokens: bool) -> list[Encoding]:
        if self.trim_offsets:
            parts = [map_with_overflow(partial(_trim, self.add_prefix_space), p) for p in parts]
        if not add_special_tokens:
            return [with_type(part, 0) for part in parts]
        return [map_with_overflow(partial(self._wrap, n), part) for n, part in enumerate(parts)]

    def _wrap(self, number: int, part: Encoding) -> Encoding:
        opening = self.sep if number else self.cls
        return _wrap([opening], [self.sep], 0, min(number, 1), with_type(part, 0))


@dataclass(frozen=True)
class ByteLevel(PostProcessor):
    add_prefix_space: bool
    trim_offsets: bool
    use_regex: bool = True

    def describe(self) -> str:
        if self.trim_offsets:
            return "Adds no tokens. Trims spaces from each token's offsets."
        return "Adds no tokens, and with trim_offsets off it changes nothing."

    def special_count(self, is_pair: bool) -> int:
        return 0

    def process(self, parts: Sequence[Encoding], add_special_tokens: bool) -> list[Encoding]:
        if self.trim_offsets:
            parts = [map_with_overflow(partial(_trim, self.add_prefix_space), p) for p in parts]
        return [as_sequence(part, number) for number, part in enumerate(parts)]


class TextSlot(NamedTuple):
    sequence: int  # 0 for A, 1 for B
    type_id: int


class SpecialSlot(NamedTuple):
    name: str
    type_id: int


Template = Sequence[TextSlot | SpecialSlot]


@dataclass(frozen=True)
class SpecialToken:
    id: str
    ids: Sequence[TokenId]
    tokens: Sequence[str]


@dataclass(frozen=True)
class TemplateProcessing(PostProcessor):
    single: Template
    pair: Template
    special_tokens: Mapping[str, SpecialToken]

    main_field = "single"

    def describe(self) -> str:
        def spell(template: Template) -> str:
            names = (s.name if isinstance(s, SpecialSlot) else "AB"[s.sequence] for s in template)
            return printable(" ".join(names))[:120] or "nothing"

        return f"Formats a text as {spell(self.single)}, and a pair as {spell(self.pair)}."

    def special_count(self, is_pair: bool) -> int:
        slots = self.pair if is_pair else self.single
        names = (slot.name for slot in slots if isinstance(slot, SpecialSlot))
        return sum(len(self.special_tokens[n].ids) for n in names if n in self.special_tokens)

    def process(self, parts: Sequence[Encoding], add_special_tokens: bool) -> list[Encoding]:
        if len(parts) not in (1, 2):
            raise TokenizerError(
                f"A template takes one text or two, but the post-processor before it left "
                f"{len(parts)} parts. Merge the two into one template."
            )
        name, template = ("single", self.single) if len(parts) == 1 else ("pair", self.pair)
        texts, result = list(parts), []
        for index, slot in enumerate(template):
            if isinstance(slot, SpecialSlot):
                if add_special_tokens:
                    result.append(self._special(slot, f"/{name}/{index}"))
            elif slot.sequence < len(texts):
                # Overflow windows keep their own type IDs, as in the library.
                text = with_type(texts[slot.sequence], slot.type_id)
                result.append(as_sequence(text, slot.sequence))
            else:
                message = "The template for a single text uses B, the second text. Use A."
                raise TokenizerError(message, f"/{name}/{index}")
        return result

    def _special(self, slot: SpecialSlot, pointer: str) -> Encoding:
        if slot.name not in self.special_tokens:
            message = f"The template uses {quoted(slot.name)}, which is not in special_tokens."
            raise TokenizerError(f"{message} Add it there.", pointer)
        special = self.special_tokens[slot.name]
        # The library does not compare the two lists. We keep one token for each ID.
        tokens = [*special.tokens, *[slot.name] * len(special.ids)][: len(special.ids)]
        return inserted(special.ids, tokens, slot.type_id, "special")


def _wrap(
    before: Sequence[NamedId], after: Sequence[NamedId], type_id: int, sequence: int, part: Encoding
) -> Encoding:
    def specials(named: Sequence[NamedId]) -> Encoding:
        return inserted([n[1] for n in named], [n[0] for n in named], type_id, "special")

    # The library treats the part as plain text, even if an earlier post-processor added to it.
    text = replace(part, special_tokens_mask=[0] * len(part), sequence_ranges={})
    return concatenated([specials(before), as_sequence(text, sequence), specials(after)])


def _trim(add_prefix_space: bool, part: Encoding) -> Encoding:
    """Trims offsets by the spaces in each token's spelling, whether or not the text had them."""
    spaces = "Ġ" + WHITESPACE_CHARACTERS
    offsets = []
    for index, (token, (start, end)) in enumerate(zip(part.tokens, part.offsets, strict=True)):
        leading = len(token) - len(token.lstrip(spaces))
        trailing = len(token) - len(token.rstrip(spaces))
        is_added_space = add_prefix_space and leading == 1 and (index == 0 or start == 0)
        if leading:
            start = min(start + (0 if is_added_space else leading), end)
        if 0 < trailing <= end:
            end = max(end - trailing, start)
        offsets.append((start, end))
    return replace(part, offsets=offsets)
