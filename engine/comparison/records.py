"""The results of comparisons. Summaries are plain text, with users' strings made printable."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from tokenloupe.engine.folder import TOKENIZER_NAME
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.trace.steps import Stage, Step
from tokenloupe.engine.trace.traces import JSON_VERSION, Trace, error_dict

# From the least severe to the most.
Verdict = Literal[
    "identical", "offsets", "decoded", "special_tokens", "ids", "cuts", "both_fail", "one_fails"
]
Change = Literal["changed", "only_a", "only_b", "moved"]
StandIn = Literal["yes", "same_ids", "new_ids", "no"]


@dataclass(frozen=True)
class Difference:
    """A setting, merge or entry that differs. The pointer is None for a side that lacks it."""

    stage: Stage | None  # None for the layout, and for other files than the tokenizer
    change: Change
    pointer_a: str | None
    pointer_b: str | None
    value_a: str | None  # JSON, with long values cut short
    value_b: str | None
    summary: str
    needs_values: bool = False  # whether the summary says only that it differs, and not how
    file: str = TOKENIZER_NAME
    diff: str | None = None  # of two chat templates, in the unified format

    @property
    def pointer(self) -> str:
        """Returns the pointer into A, or into B if only B has the setting."""
        return (self.pointer_b or "") if self.pointer_a is None else self.pointer_a

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in asdict(self).items() if name != "needs_values"}
        return {"pointer": self.pointer} | fields


@dataclass(frozen=True)
class StageComparison:
    """A stage that at least one side has, or the decoder. `added_tokens` can occur twice."""

    stage: Stage
    steps_a: tuple[Step, ...] = field(repr=False)
    steps_b: tuple[Step, ...] = field(repr=False)
    differs: bool  # the stage's output differs, whether that began here or earlier
    spans: tuple[Span, ...]  # where, in `Trace.joined_text`; an empty span marks an insertion


@dataclass(frozen=True)
class Comparison:
    """Two tokenizers on one text."""

    verdict: Verdict
    summary: str
    same_ids: bool
    first_stage: Stage | None
    explaining: tuple[Difference, ...]  # the causes in full
    bystanders: tuple[Difference, ...]  # the differences that have no effect on this text
    related: bool  # if not, the cause is the model, and nothing was tried
    minimal: bool  # False if the trials ran out before each cause was shown to be needed
    trials: int
    offsets_compared: bool
    stages: tuple[StageComparison, ...] = field(repr=False)
    trace_a: Trace = field(repr=False)
    trace_b: Trace = field(repr=False)
    decoded_with_specials: tuple[str | None, str | None] = field(repr=False)  # A's and B's

    @property
    def causes(self) -> list[str]:
        return list(dict.fromkeys(each.pointer for each in self.explaining))

    def to_dict(self) -> dict[str, Any]:
        names = ("verdict", "summary", "same_ids", "first_stage", "causes", "related", "minimal")
        return {
            "version": JSON_VERSION,
            "text": self.trace_a.text,
            "pair": self.trace_a.pair,
            **{name: getattr(self, name) for name in names},
            "explaining": [each.to_dict() for each in self.explaining],
            "bystanders": [each.to_dict() for each in self.bystanders],
            "a": _result(self.trace_a),
            "b": _result(self.trace_b),
        }


def _result(trace: Trace) -> dict[str, Any]:
    encoding = trace.encoding
    return {
        "ids": None if encoding is None else list(encoding.ids),
        "tokens": None if encoding is None else list(encoding.tokens),
        "offsets": None if encoding is None else list(map(list, encoding.offsets)),
        "decoded": trace.decoded,
        "error": error_dict(trace.decoding.error if trace.decoding else trace.error),
    }


class Entry(NamedTuple):
    """A token's spelling and ID on each side. They are None for a side that lacks it."""

    text: str  # its text; the bytes of a partial character are surrogate escapes
    token_a: str | None
    token_b: str | None
    id_a: int | None
    id_b: int | None


class MergeRow(NamedTuple):
    left: str
    right: str
    rank_a: int | None
    rank_b: int | None


@dataclass(frozen=True)
class VocabularyDifference:
    """Added tokens included. Each entry is in exactly one of the four lists."""

    shared: Sequence[Entry] = field(repr=False)  # the same token with the same ID
    other_id: Sequence[Entry] = field(repr=False)
    only_a: Sequence[Entry] = field(repr=False)
    only_b: Sequence[Entry] = field(repr=False)
    respelled: bool  # the spellings differ, so tokens were matched by their text


@dataclass(frozen=True)
class MergeDifference:
    shared: int = 0
    only_a: Sequence[MergeRow] = field(default=(), repr=False)
    only_b: Sequence[MergeRow] = field(default=(), repr=False)
    moved: Sequence[MergeRow] = field(default=(), repr=False)  # the fewest that explain the order


@dataclass(frozen=True)
class ConfigComparison:
    """The differences between two tokenizers' files, independent of any text."""

    same: bool
    summary: str  # it also says which files were compared
    settings: tuple[Difference, ...]  # the vocabulary and the merges are one line each
    added_tokens: tuple[Difference, ...] = field(repr=False)
    tokenizer_config: tuple[Difference, ...] | None  # None unless both sides have that file
    vocabulary: VocabularyDifference
    merges: MergeDifference | None  # None unless both models are BPE
    related: bool
    stand_in: StandIn
    stand_in_summary: str
    other_files: tuple[Difference, ...]  # chat templates too, wherever they are stored
    files_compared: tuple[str, ...]
    files_not_compared: tuple[str, ...]  # missing or unreadable on one side

    def to_dict(self) -> dict[str, Any]:
        def listed(differences: Sequence[Difference] | None) -> list[dict[str, Any]] | None:
            return None if differences is None else [each.to_dict() for each in differences]

        def counted(table: object, *names: str) -> dict[str, int]:
            return {name: len(getattr(table, name)) for name in ("only_a", "only_b", *names)}

        names = ("same", "summary", "related", "stand_in", "stand_in_summary")
        merges = self.merges
        return {
            **{name: getattr(self, name) for name in names},
            "settings": listed(self.settings),
            "added_tokens": listed(self.added_tokens),
            "tokenizer_config": listed(self.tokenizer_config),
            "other_files": listed(self.other_files),
            "files": {
                "compared": [*self.files_compared],
                "not_compared": [*self.files_not_compared],
            },
            "vocabulary": counted(self.vocabulary, "shared", "other_id"),
            "merges": merges and counted(merges, "moved") | {"shared": merges.shared},
        }


@dataclass(frozen=True)
class TextSearch:
    """The result of searching for a text on which two tokenizers differ."""

    text: str | None  # None if there was no such text among those tried
    pair: str | None  # a second text, if they differ only on a pair
    verdict: Verdict | None
    tried: tuple[tuple[str, int], ...]  # each kind of candidate, and how many
    summary: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"tried": dict(self.tried)}
