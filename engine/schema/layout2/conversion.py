"""Converts the components in a layout 2.0 file to those that `tokenizers` 1.0 runs.

Such a file may have layout 1.0 components. One of them can become two steps, and each step keeps
the pointer of the component that it came from.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from tokenloupe.engine.errors import Note, NoteKind
from tokenloupe.engine.schema.component_reader import Labeled, with_label
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.schema.layout2.id_templates import AS_IS, TYPE_IDS, as_id_template
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages import decoders, layout2, piece_normalizers
from tokenloupe.engine.stages.component import Component, TokenId
from tokenloupe.engine.stages.models import WordLevel
from tokenloupe.engine.stages.padding import Padding
from tokenloupe.engine.stages.pre_tokenizers import (
    GPT2_PATTERN,
    ByteLevel,
    Digits,
    Metaspace,
    Split,
    WhitespaceSplit,
)
from tokenloupe.engine.text.patterns import FancyRegex, Pattern, compiled
from tokenloupe.engine.trace.steps import Stage

C = TypeVar("C", bound=Component)

BYTE_LEVEL = "/model/byte_level"


def converted(pipeline: Pipeline, document: Json) -> Pipeline:
    if document.get("pre_tokenizer") is None and isinstance(pipeline.model.component, WordLevel):
        pipeline = replace(pipeline, piece_normalizers=list(_keeping_empty_pieces(pipeline)))
    pipeline = _with_bytes(_with_metaspace(pipeline))
    return replace(
        pipeline,
        post_processors=list(_templates(pipeline)),
        has_post_processor=True,
        padding=[_in_place_of(each, _pad(pipeline, each.component)) for each in pipeline.padding],
    )


def _in_place_of(old: Labeled[Any], new: C, stage: Stage | None = None) -> Labeled[C]:
    label = replace(old.label, summary=new.describe(), spells_bytes=new.spells_bytes)
    return Labeled(replace(label, stage=stage or label.stage), new)


def _keeping_empty_pieces(pipeline: Pipeline) -> Iterator[Labeled[Any]]:
    for each in pipeline.piece_normalizers:
        if isinstance(each.component, piece_normalizers.Metaspace):
            each = Labeled(each.label, layout2.MetaspaceKeepingEmpty(**vars(each.component)))
        yield each


def _with_metaspace(pipeline: Pipeline) -> Pipeline:
    """Turns a Metaspace that is first, or follows a WhitespaceSplit, into a piece normalizer."""
    members = pipeline.pre_tokenizers
    at = int(bool(members) and isinstance(members[0].component, WhitespaceSplit))
    old = members[at].component if at < len(members) else None
    if not isinstance(old, Metaspace) or (at and (not old.split or old.prepend_scheme != "always")):
        return pipeline
    marker = piece_normalizers.Metaspace(
        old.replacement, old.prepend_scheme, "any_unicode" if at else "only_space"
    )
    split = Split(Pattern(old.replacement), "MergedWithNext", invert=False)
    splits = [_in_place_of(members[at], split)] if old.split else []
    pipeline = _with_piece_normalizer(pipeline, members[at], marker)
    return replace(pipeline, pre_tokenizers=[*splits, *members[at + 1 :]])


def _with_piece_normalizer(pipeline: Pipeline, old: Labeled[Any], new: Any) -> Pipeline:
    message = f"This is ignored, as the pre-tokenizer {old.label.type} takes its place."
    pipeline = _note_ignored(pipeline, pipeline.piece_normalizers, message)
    return replace(pipeline, piece_normalizers=[_in_place_of(old, new, "piece_normalizer")])


def _note_ignored(pipeline: Pipeline, ignored: Sequence[Labeled[Any]], message: str) -> Pipeline:
    notes = [Note(each.label.pointer, message, NoteKind.IGNORED_SETTING) for each in ignored]
    return replace(pipeline, notes=[*pipeline.notes, *notes])


def _with_bytes(pipeline: Pipeline) -> Pipeline:
    """Turns a ByteLevel pre-tokenizer into a Split and a byte-level model."""
    model, members = pipeline.model.component, list(pipeline.pre_tokenizers)
    old = next((each for each in members if isinstance(each.component, ByteLevel)), None)
    if not isinstance(model, layout2.BPE) or not (old or model.byte_level):
        return pipeline
    spelling = with_label(layout2.ByteSpelling(), "pre_tokenizer", BYTE_LEVEL, True, "byte_level")
    if old and isinstance(flags := old.component, ByteLevel):
        at = members.index(old)
        cuts = [_in_place_of(old, _split(GPT2_PATTERN, "Isolated"))] if flags.use_regex else []
        members[at:] = [*cuts, *_after_byte_level(members[at + 1 :])]
        spelling = _in_place_of(old, spelling.component)
        if flags.add_prefix_space:
            pipeline = _with_piece_normalizer(pipeline, old, piece_normalizers.PrefixSpace())
    reading = decoders.ByteLevel(add_prefix_space=False, trim_offsets=False)
    redundant = decoders.ByteLevel, decoders.NoDecoder
    ignored = [each for each in pipeline.decoders if not isinstance(each.component, redundant)]
    return replace(
        _note_ignored(pipeline, ignored, "This is ignored: a byte-level model decodes by itself."),
        pre_tokenizers=[*members, spelling],
        model=Labeled(pipeline.model.label, model.for_bytes()),
        decoders=[_in_place_of(spelling, reading, "decoder")],
        decodes_bytes=True,
    )


def _after_byte_level(members: Sequence[Labeled[Any]]) -> Iterator[Labeled[Any]]:
    for each in members:
        if isinstance(each.component, Digits):  # it saw bytes, of which only ten are digits
            behavior = "Isolated" if each.component.individual_digits else "Contiguous"
            yield _in_place_of(each, _split("[0-9]", behavior))
        elif not isinstance(each.component, ByteLevel):
            yield each


def _split(source: str, behavior: Any) -> Split:
    return Split(compiled(source, FancyRegex, trusted=True), behavior, invert=False)


def _templates(pipeline: Pipeline) -> Iterator[Labeled[Any]]:
    for each in pipeline.post_processors:
        template = as_id_template(each.component)
        if template is None or template == AS_IS:
            yield _in_place_of(each, layout2.NoOpProcessor())
        else:
            yield _in_place_of(each, template.runnable(pipeline.spelling))


def _pad(pipeline: Pipeline, padding: Padding) -> Padding:
    token = pipeline.id_to_token(padding.pad_id) or padding.pad_token
    return replace(padding, pad_token=token, pad_type_id=TokenId(padding.pad_type_id % TYPE_IDS))
