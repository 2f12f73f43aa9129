"""Reads layout 2.0's only post-processor, a template of IDs, and converts older ones to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.document import Json, brief_json, child
from tokenloupe.engine.schema.field_reader import FieldReader, gather, missing_field, wrong_value
from tokenloupe.engine.stages.component import Component, TokenId
from tokenloupe.engine.stages.post_processors import (
    BertProcessing,
    RobertaProcessing,
    SpecialSlot,
    SpecialToken,
    TemplateProcessing,
    TextSlot,
)

TYPE_IDS = 256  # the library keeps a type ID in one byte
ITEM = '{"seq": "A"}, {"seq": "B"} or {"ids": […]}'


class IdsSlot(NamedTuple):
    ids: Sequence[TokenId]
    type_id: int


@dataclass(frozen=True)
class IdTemplate(Component):
    """A template as in the file. `runnable` looks up the tokens for its IDs."""

    single: Sequence[TextSlot | IdsSlot]
    pair: Sequence[TextSlot | IdsSlot]

    def describe(self) -> str:
        return "Adds special tokens around the text."

    def runnable(self, token_of: Callable[[int], str]) -> TemplateProcessing:
        specials: dict[str, SpecialToken] = {}

        def named(slot: TextSlot | IdsSlot) -> TextSlot | SpecialSlot:
            if isinstance(slot, TextSlot):
                return TextSlot(slot.sequence, slot.type_id % TYPE_IDS)
            tokens = list(map(token_of, slot.ids))
            name = " ".join(tokens)
            if name in specials and specials[name].ids != slot.ids:
                name += f" {list(slot.ids)}"  # different IDs with the same token text
            specials[name] = SpecialToken(name, slot.ids, tokens)
            return SpecialSlot(name, slot.type_id % TYPE_IDS)

        single, pair = list(map(named, self.single)), list(map(named, self.pair))
        return TemplateProcessing(single, pair, specials)


AS_IS = IdTemplate((TextSlot(0, 0),), (TextSlot(0, 0), TextSlot(1, 1)))


def as_id_template(processor: Component) -> IdTemplate | None:
    """Converts a post-processor. Returns None for one that only trims offsets."""
    if not isinstance(processor, BertProcessing | RobertaProcessing):
        return processor if isinstance(processor, IdTemplate) else None
    cls, sep = IdsSlot((processor.cls[1],), 0), IdsSlot((processor.sep[1],), 0)
    single: list[TextSlot | IdsSlot] = [cls, TextSlot(0, 0), sep]
    if isinstance(processor, BertProcessing):
        return IdTemplate(single, [*single, TextSlot(1, 1), sep._replace(type_id=1)])
    return IdTemplate(single, [*single, sep, TextSlot(1, 0), sep])


def read_template(reader: FieldReader, value: Json, pointer: str) -> IdTemplate:
    def items(key: str) -> Sequence[TextSlot | IdsSlot]:
        if key not in value:
            raise missing_field(key, "a list", set(value) - {"type", "single", "pair"}, pointer)
        if not isinstance(value[key], list):
            raise wrong_value(value[key], "a list", child(pointer, key))
        return gather(
            partial(read_item, item, f"{pointer}/{key}/{index}")
            for index, item in enumerate(value[key])
        )

    def read_item(item: Json, at: str) -> TextSlot | IdsSlot:
        if not isinstance(item, dict):
            raise wrong_value(item, ITEM, at)
        if "seq" in item or "ids" in item:
            return _new_item(reader, item, at)
        if "special_tokens" not in value:
            raise wrong_value(item, f"{ITEM}, as this template has no special_tokens", at)
        slot: TextSlot | SpecialSlot = reader.read(TextSlot | SpecialSlot, item, at)
        return slot if isinstance(slot, TextSlot) else IdsSlot(ids_of(slot.name, at), slot.type_id)

    def ids_of(name: str, at: str) -> Sequence[TokenId]:
        defined = value["special_tokens"]
        if not isinstance(defined, dict) or not isinstance(defined.get(name), dict):
            message = f"The template uses {brief_json(name)}, which special_tokens does not define."
            raise TokenizerError(f"{message} Add it there.", at)
        at = child(child(pointer, "special_tokens"), name) + "/ids"
        return tuple(reader.read(Sequence[TokenId], defined[name].get("ids"), at))

    return IdTemplate(*gather([partial(items, "single"), partial(items, "pair")]))


def _new_item(reader: FieldReader, item: Json, pointer: str) -> TextSlot | IdsSlot:
    type_id = item.get("type_id")
    type_id = 0 if type_id is None else reader.read(TokenId, type_id, child(pointer, "type_id"))
    if "seq" in item:
        letter = reader.read(Literal["A", "B"], item["seq"], child(pointer, "seq"))
        return TextSlot("AB".index(letter), type_id)
    return IdsSlot(reader.read(Sequence[TokenId], item["ids"], child(pointer, "ids")), type_id)
