"""Reads a component's effective settings, whichever notation the file uses."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from tokenloupe.engine.schema.component_reader import Labeled
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages import decoders, layout2, post_processors, pre_tokenizers
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.stages.normalizers import BertNormalizer
from tokenloupe.engine.stages.post_processors import (
    SpecialSlot,
    SpecialToken,
    Template,
    TemplateProcessing,
    TextSlot,
)
from tokenloupe.engine.text.charsmap import CharsMap
from tokenloupe.engine.text.dialect import LAYOUT_2
from tokenloupe.engine.text.patterns import Pattern

_NOT_SETTINGS = ("unicode", "vocab", "merges")
# The format requires these fields, but they have no effect.
_UNUSED: dict[type, Sequence[str]] = {
    pre_tokenizers.ByteLevel: ["trim_offsets"],
    post_processors.ByteLevel: ["use_regex"],
    decoders.ByteLevel: ["add_prefix_space", "trim_offsets", "use_regex"],
    decoders.Metaspace: ["split"],
    layout2.Truncation: ["stride"],
}


def settings_of(component: Any) -> dict[str, object]:
    unused = (*_NOT_SETTINGS, *_UNUSED.get(type(component), ()))
    names = [each.name for each in fields(component) if each.name not in unused]
    result = {name: _comparable(getattr(component, name)) for name in names}
    if isinstance(component, BPE):  # null, false, 0 and "" all switch an option off
        return {name: v if name == "unk_token" else v or None for name, v in result.items()}
    if "pad_to_multiple_of" in result:
        result["pad_to_multiple_of"] = result["pad_to_multiple_of"] or 1
    return result


def differing_fields(a: Any, b: Any) -> list[str]:
    ours, theirs = settings_of(a), settings_of(b)
    names = [name for name in ours if ours[name] != theirs[name]]
    if isinstance(a, BertNormalizer) and "strip_accents" in names and "lowercase" not in names:
        # Null follows `lowercase`.
        located = {a.strip_accents, b.strip_accents}
        return [n for n in names if n != "strip_accents" or located != {None, a.lowercase}]
    return names


def _comparable(value: object) -> object:
    if isinstance(value, Pattern):  # one source can mean two things in two syntaxes
        return value.source, value.translation
    return value.contents if isinstance(value, CharsMap) else value


def members(pipeline: Pipeline, slot: str) -> list[Labeled[Any]]:
    """Returns the components of a slot that have an effect."""
    if slot == "model":
        return [pipeline.model]
    placed: Sequence[Labeled[Any]] = getattr(pipeline, slot)
    if pipeline.dialect is not LAYOUT_2 or slot != "post_processors":
        return list(placed)
    templates = [each for each in placed if isinstance(each.component, TemplateProcessing)]
    # How a template groups its IDs matters only to a template that comes after it.
    return [
        Labeled(each.label, _by_ids(each.component, spread=each is templates[-1]))
        for each in templates
    ]


def _by_ids(template: TemplateProcessing, *, spread: bool) -> TemplateProcessing:
    """Names the special tokens by their IDs, since a layout 2.0 template holds only IDs."""
    specials: dict[str, SpecialToken] = {}

    def renamed(slots: Template) -> Iterator[TextSlot | SpecialSlot]:
        for slot in slots:
            if isinstance(slot, TextSlot):
                yield slot
                continue
            special = template.special_tokens[slot.name]
            singles = [slice(at, at + 1) for at in range(len(special.ids))]
            for part in singles if spread else [slice(None)]:
                name = str(list(special.ids[part]))
                specials[name] = SpecialToken(name, special.ids[part], special.tokens[part])
                yield SpecialSlot(name, slot.type_id)

    return TemplateProcessing((*renamed(template.single),), (*renamed(template.pair),), specials)
