"""Finds settings that `tokenizers` 1.0 refuses. Tokenloupe loads them, with a note."""

from collections.abc import Iterator, Sequence
from typing import Any

from tokenloupe.engine.errors import Note, unsupported
from tokenloupe.engine.schema.component_reader import Labeled
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.schema.layout2.id_templates import (
    AS_IS,
    TYPE_IDS,
    IdTemplate,
    as_id_template,
)
from tokenloupe.engine.schema.merges import is_comment
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages.models import BPE
from tokenloupe.engine.stages.post_processors import TextSlot
from tokenloupe.engine.stages.pre_tokenizers import (
    ByteLevel,
    Digits,
    Metaspace,
    Split,
    WhitespaceSplit,
)
from tokenloupe.engine.text.byte_alphabet import byte_token
from tokenloupe.engine.text.visible_text import quoted

Refusal = tuple[str, str]  # a pointer, and what is refused

MEMBERS = "/pre_tokenizer/pretokenizers"
DIGIT_LETTERS = frozenset("²³¹¼½¾")  # of the byte alphabet


def refusals(pipeline: Pipeline, document: Json) -> list[Note]:
    """Returns a note for each refused setting. Takes the pipeline before conversion."""
    refused = [
        *_pre_tokenizers(pipeline, document.get("pre_tokenizer") or {}),
        *_bpe(pipeline, document["model"]),
        *_post_processors(pipeline.post_processors, document.get("post_processor") or {}),
    ]
    for each in pipeline.padding:
        if each.component.pad_type_id >= TYPE_IDS:
            refused.append(("/padding/pad_type_id", f"a pad_type_id over {TYPE_IDS - 1}"))
    return [unsupported(pointer, what) for pointer, what in refused]


def _pre_tokenizers(pipeline: Pipeline, value: Json) -> Iterator[Refusal]:
    members = pipeline.pre_tokenizers
    outer = (value.get("pretokenizers") or []) if value.get("type") == "Sequence" else [value]
    places = ["/pre_tokenizer", *(f"{MEMBERS}/{at}" for at in range(len(outer)))]
    for index, placed in enumerate(members):
        pointer, component = placed.label.pointer, placed.component
        if isinstance(component, Split) and not component.pattern.source:
            if not component.pattern.is_regex:
                yield f"{pointer}/pattern", "a Split on the empty string"
        elif isinstance(component, ByteLevel | Metaspace) and pointer not in places:
            yield pointer, f"a {placed.label.type} inside a nested Sequence"
        elif isinstance(component, Metaspace) and places.index(pointer) > 1:
            if pointer != f"{MEMBERS}/1" or outer[0]["type"] != WhitespaceSplit.__name__:
                yield pointer, "a Metaspace that neither comes first nor follows a WhitespaceSplit"
            elif component.prepend_scheme != "always" or not component.split:
                what = "a Metaspace after WhitespaceSplit unless it always prepends and splits"
                yield pointer, what
        elif isinstance(component, ByteLevel):
            if not isinstance(pipeline.model.component, BPE):
                yield pointer, "a ByteLevel pre-tokenizer with a model other than BPE"
            others = [m for m in outer if m["type"] != "Metaspace" or m.get("split") is not False]
            if component.add_prefix_space and len(others) > 1:
                yield f"{pointer}/add_prefix_space", "this flag together with other pre-tokenizers"
            later = {each.label.pointer: each.component for each in members[index + 1 :]}
            for at in places[max(places.index(pointer), 1) + 1 :]:
                if not _may_follow_byte_level(later.get(at), pipeline):
                    yield at, "this pre-tokenizer after ByteLevel"


def _may_follow_byte_level(component: object, pipeline: Pipeline) -> bool:
    """Returns whether the pre-tokenizer splits a text and its bytes at the same places."""
    if isinstance(component, Split):
        return component.pattern.is_regex and component.pattern.source == "[0-9][0-9][0-9]"
    model = pipeline.model.component
    if not isinstance(component, Digits) or not isinstance(model, BPE):
        return False
    # Digits also matched these letters, so splitting next to one must not change any token.
    would_be_cut = (
        len(token) > 1
        and not DIGIT_LETTERS.isdisjoint(token)
        and (component.individual_digits or not DIGIT_LETTERS.issuperset(token))
        for token in model.vocab.ids
    )
    affixes = model.continuing_subword_prefix, model.end_of_word_suffix
    return affixes == (None, None) and not any(would_be_cut)


def _bpe(pipeline: Pipeline, value: Json) -> Iterator[Refusal]:
    model = pipeline.model.component
    if not isinstance(model, BPE):
        return
    ids, prefix = model.vocab.ids, model.continuing_subword_prefix
    if model.dropout:
        yield "/model/dropout", "dropout above 0"
    if model.unk_token is not None and model.unk_token not in ids:
        yield "/model/unk_token", "an unk_token that is not in the vocabulary"
    absent = [byte_token(byte) for byte in range(256) if byte_token(byte) not in ids]
    is_excused = absent == ["<0x09>"] and "\t" in ids
    is_on_bytes = value.get("byte_level") or any(
        each.label.spells_bytes for each in pipeline.pre_tokenizers
    )
    if model.byte_fallback and 0 < len(absent) < 256 and not is_excused and not is_on_bytes:
        yield "/model/byte_fallback", f"byte_fallback while {absent[0]} is not in the vocabulary"
    for index, merge in enumerate(value["merges"] if prefix else ()):
        right = merge[1] if isinstance(merge, list) else merge.partition(" ")[2]
        if not right.startswith(prefix) and not is_comment(merge):
            what = f"a merge whose right side lacks the prefix {quoted(prefix or '')}"
            yield f"/model/merges/{index}", what
            break


def _post_processors(members: Sequence[Labeled[Any]], value: Json) -> Iterator[Refusal]:
    for pointer in _empty_sequences(value, "/post_processor"):
        yield pointer, "an empty Sequence of post-processors"
    templates = [each for each in members if as_id_template(each.component) not in (None, AS_IS)]
    for each in templates[1:]:
        yield each.label.pointer, "a second post-processor that adds tokens"
    for each in members:
        if isinstance(template := each.component, IdTemplate):
            for key, needed in (("single", "A"), ("pair", "AB")):
                slots = getattr(template, key)
                texts = "".join("AB"[s.sequence] for s in slots if isinstance(s, TextSlot))
                if texts != needed:
                    what = f"a template that does not hold {' and then '.join(needed)}, once"
                    yield f"{each.label.pointer}/{key}", what


def _empty_sequences(value: Json, pointer: str) -> Iterator[str]:
    if value.get("type") == "Sequence":
        if not value.get("processors"):
            yield pointer
        for index, member in enumerate(value.get("processors") or ()):
            yield from _empty_sequences(member, f"{pointer}/processors/{index}")
