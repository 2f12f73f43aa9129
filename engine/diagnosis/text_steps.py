"""Runs the steps before the model one at a time, and finds the field behind a step's effect."""

from codecs import charmap_decode
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, NamedTuple

from tokenloupe.engine.diagnosis.context import EDGE, Context
from tokenloupe.engine.diagnosis.finding import Fix, put, remove
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.component_reader import Labeled
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages.added_tokens import AddedTokens
from tokenloupe.engine.stages.normalizers import Normalizer
from tokenloupe.engine.stages.pre_tokenizers import ByteLevel, PreTokenizer
from tokenloupe.engine.text.byte_alphabet import LETTER_OF
from tokenloupe.engine.text.patterns import time_budget
from tokenloupe.engine.text.pieces import AnyPieces, Pieces
from tokenloupe.engine.text.untracked.pieces import UntrackedPieces
from tokenloupe.engine.trace.steps import Label, TextStep
from tokenloupe.engine.trace.traces import Trace

TextComponent = AddedTokens | Normalizer | PreTokenizer
_LETTERS: Any = "".join(map(LETTER_OF.__getitem__, range(0xFF))) + EDGE


class Culprit(NamedTuple):
    label: Label
    pointer: str  # of the responsible field, or else of the step
    is_option: bool = False  # whether setting that field to false removes the effect

    @property
    def name(self) -> str:
        """Names it for a message: `Metaspace (split)`."""
        field = self.pointer.removeprefix(self.label.pointer).lstrip("/")
        return f"{self.label.type} ({field})" if field else self.label.type

    def disabling(self) -> Fix | None:
        """Returns a fix that disables the option, if it is one."""
        words = f"Disable {self.pointer.rpartition('/')[2]}."
        return Fix(words, [put(self.pointer, False)], True) if self.is_option else None

    def removal(self) -> Fix | None:
        """Returns a fix that removes the step, if it is a member of a Sequence."""
        fix = Fix(f"Remove {self.label.type}.", [remove(self.label.pointer)], True)
        return fix if is_member(self.label.pointer) else None


def is_member(pointer: str) -> bool:
    return pointer.rpartition("/")[2].isdecimal()


def text_steps(pipeline: Pipeline) -> list[Labeled[Any]]:
    return [
        *pipeline.raw_added_tokens,
        *pipeline.normalizers,
        *pipeline.normalized_added_tokens,
        *pipeline.piece_normalizers,
        *pipeline.pre_tokenizers,
    ]


def as_pieces(context: Context, texts: Sequence[str]) -> Pieces:
    """Makes one piece of each text, so that a step handles them all in one pass."""
    return Pieces.from_strings(texts, has_offsets=context.pipeline.dialect.reports_offsets)


def run_step(component: TextComponent, pieces: Pieces) -> Pieces:
    with time_budget(len(pieces.text)):
        return _run(component, pieces)


def _run(component: TextComponent, pieces: AnyPieces) -> AnyPieces:
    if isinstance(component, AddedTokens):
        return component.cut_out(pieces)
    if isinstance(component, Normalizer):
        return component.normalize(pieces).without_empty()
    return component.pre_tokenize(pieces)


def texts_by_step(
    context: Context, components: Sequence[TextComponent], texts: Sequence[str]
) -> list[Sequence[str]]:
    """Returns the texts, and their pieces after each step, without added tokens."""
    stages = [texts]
    if not context.pipeline.piece_normalizers:  # `Pieces` tells them that only one text is first
        untracked = UntrackedPieces(texts)
        with suppress(TokenizerError):
            for number, component in enumerate(components, 1):
                if number == len(components) and _only_spells_bytes(component):
                    stages.append(_in_byte_alphabet(untracked.texts))
                    break
                with time_budget(sum(map(len, untracked.texts))):
                    stages.append(list(_run(component, untracked).texts))
            if not any(untracked.irregular.values()):
                return stages
    pieces, stages = as_pieces(context, texts), [texts]
    for component in components:
        pieces = run_step(component, pieces)
        stages.append(pieces.plain_texts())
    return stages


def _only_spells_bytes(step: TextComponent) -> bool:
    return isinstance(step, ByteLevel) and not step.use_regex and not step.add_prefix_space


def _in_byte_alphabet(texts: Sequence[str]) -> list[str]:
    """Converts all texts in one call. The byte 0xFF, which UTF-8 never has, keeps them apart."""
    data = "\udcff".join(texts).encode(errors="surrogateescape")
    return charmap_decode(data, "strict", _LETTERS)[0].split(EDGE)


def options_off(step: Labeled[Any]) -> Iterator[tuple[Culprit, TextComponent]]:
    """Yields each option that is on, with a copy of the component that has it off."""
    component, label = step.component, step.label
    # A component that layout 2.0 has converted does not have the file's fields.
    if label.type == type(component).__name__ and not isinstance(component, AddedTokens):
        for name in (each.name for each in fields(component)):
            if getattr(component, name) is True and name != "invert":
                culprit = Culprit(label, f"{label.pointer}/{name}", is_option=True)
                yield culprit, replace(component, **{name: False})


def main_culprit(context: Context, step: Labeled[Any]) -> Culprit:
    """Returns the field that decides what a step does, for an effect that no option removes."""
    field = step.component.split_field or step.component.main_field
    pointer = f"{step.label.pointer}/{field}"
    has_field = field and context.value(pointer) is not None
    return Culprit(step.label, pointer if has_field else step.label.pointer)


def find_culprit(
    context: Context, trace: Trace, is_whole: Callable[[Pieces], bool]
) -> Culprit | None:
    """Finds the last step before the model at which `is_whole` turned from true to false."""
    steps = list(zip(text_steps(context.pipeline), trace.steps, strict=False))
    for step, record in reversed(steps):
        if isinstance(record, TextStep) and is_whole(record.before) and not is_whole(record.after):
            cures = (c for c, off in options_off(step) if is_whole(run_step(off, record.before)))
            return next(cures, None) or main_culprit(context, step)
    return None
