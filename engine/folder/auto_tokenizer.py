"""What `AutoTokenizer.from_pretrained` makes of a folder, found by running it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tokenloupe.engine import gc_pause
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder.transformers_process import (
    Failure,
    FolderCopy,
    Python,
    TransformersError,
    interpreter,
    shortened,
    worker,
)
from tokenloupe.engine.folder.unigram_scores import with_exact_scores
from tokenloupe.engine.schema import parsing
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.tokenizer import LoadedBy, Tokenizer, check_texts

# What `clean_up_tokenization_spaces` replaces in the decoded text, in order.
CLEAN_UP = [
    *((f" {mark}", mark) for mark in ".?!,"),
    (" ' ", "'"),
    *((f" {ending}", ending) for ending in ("n't", "'m", "'s", "'ve", "'re")),
]

Texts = Iterable[str | tuple[str, str | None]]  # each a text, or a text and its pair


@dataclass(frozen=True)
class Output:
    """The IDs of one text, and what they decode to. If either step fails, only `error` is set."""

    ids: Sequence[int] | None = None
    decoded: str | None = None
    decoded_skipping_special: str | None = None
    error: str | None = field(default=None, compare=False)

    @classmethod
    def of(
        cls,
        tokenizer: Tokenizer,
        text: str,
        pair: str | None = None,
        add_special_tokens: bool = True,
    ) -> Output:
        """Returns the output of Tokenloupe's engine, to compare with that of transformers."""
        try:
            ids = list(tokenizer.encode(text, pair, add_special_tokens).ids)
            return cls(ids, tokenizer.decode(ids, False), tokenizer.decode(ids, True))
        except TokenizerError as error:
            return cls(error=str(error))


@dataclass(frozen=True, eq=False)
class AutoTokenizer:
    """The tokenizer that transformers loaded. Each method asks the process that holds it."""

    loaded_by: LoadedBy
    roles: Mapping[str, str]  # such as {"eos_token": "</s>"}
    special_tokens: Mapping[str, int | None]  # the ID of each, or None if it has none
    length: int  # what `len` gives
    max_id: int
    batch_settings: Mapping[str, Json]  # such as {"padding_side": "left"}
    _python: str = field(repr=False)
    _folder: FolderCopy = field(repr=False)
    _file_alone: Tokenizer | None = field(repr=False)

    @classmethod
    def load(cls, folder: FolderCopy, python: Python, alone: Tokenizer | None) -> AutoTokenizer:
        facts = worker(python).ask(folder, "describe")
        loaded_by = LoadedBy(
            **worker(python).versions(),
            class_name=facts["class_name"],
            split_special_tokens=facts["split_special_tokens"],
            cleans_up_spaces=facts["cleans_up_spaces"],
            decodes_normalized=facts["decodes_normalized"],
            own_methods=tuple(facts["own_methods"]),
        )
        keys = ("roles", "special_tokens", "length", "max_id", "batch_settings")
        roles, special, length, max_id, batch = (facts[key] for key in keys)
        return cls(
            loaded_by, roles, special, length, max_id, batch, interpreter(python), folder, alone
        )

    def role_id(self, role: str) -> int | None:
        return self.special_tokens[self.roles[role]] if role in self.roles else None

    def run(self, texts: Texts, add_special_tokens: bool = True) -> list[Output]:
        """Encodes each text with a plain call of transformers itself, and decodes it again."""
        pairs = [(each, None) if isinstance(each, str) else each for each in texts]
        for text, pair in pairs:
            check_texts(text, pair)
        results = self._ask("run", cases=[(*each, add_special_tokens) for each in pairs])["results"]
        return [
            Output(error=shortened(r["error"])) if "error" in r else Output(**r) for r in results
        ]

    def mismatch(
        self, text: str, pair: str | None = None, add_special_tokens: bool = True
    ) -> Output | None:
        """Returns the output of transformers itself, if `tokenizer` does not reproduce it."""
        [theirs] = self.run([(text, pair)], add_special_tokens)
        return (
            None if theirs == Output.of(self.tokenizer, text, pair, add_special_tokens) else theirs
        )

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The pipeline that transformers built, in Tokenloupe's engine."""
        reply = self._ask("serialize")
        if reply["document"] is None:
            raise TransformersError.because(
                Failure.NO_DOCUMENT,
                f"{self.loaded_by} tokenizes without the tokenizers library, so it has no "
                "pipeline to show.",
            )
        try:
            with gc_pause.paused():
                document = self._document(reply["document"], reply["also_special"])
                parent = self._file_alone.pipeline if self._file_alone else None
                return Tokenizer(document, parent=parent, loaded_by=self.loaded_by)
        except TokenizerError as error:
            message = f"{self.loaded_by} built a pipeline that Tokenloupe cannot run. {error}"
            raise TransformersError.because(Failure.NO_DOCUMENT, message) from None

    def _document(self, text: str, also_special: Sequence[int]) -> Json:
        document, _ = parsing.parse_text(text)
        document |= {"truncation": None, "padding": None}  # as a plain call leaves them
        for token in document["added_tokens"]:
            token["special"] |= token["id"] in also_special
        if self.loaded_by.cleans_up_spaces:
            document["decoder"] = _with_clean_up(document["decoder"] or _joining_with_spaces(text))
        model = document["model"]
        original = self._file_alone.document["model"] if self._file_alone else {}
        if model["type"] == "Unigram":
            model["vocab"] = with_exact_scores(model["vocab"], original.get("vocab"))
        else:  # a table that is the very same object is not read again
            same = (t for t in ("vocab", "merges") if t in model and model[t] == original.get(t))
            model |= {table: original[table] for table in same}
        return document

    def _ask(self, question: str, **details: Any) -> dict[str, Any]:
        return worker(self._python).ask(self._folder, question, **details)


def _with_clean_up(decoder: Json) -> Json:
    first = decoder["decoders"] if decoder["type"] == "Sequence" else [decoder]
    replacements = [
        {"type": "Replace", "pattern": {"String": old}, "content": new} for old, new in CLEAN_UP
    ]
    return {"type": "Sequence", "decoders": [*first, {"type": "Fuse"}, *replacements]}


def _joining_with_spaces(file_text: str) -> Json:
    """Returns a decoder that does what having none does: WordPiece with a prefix no token has."""
    prefix = "<no prefix>"
    while prefix in file_text:
        prefix += ">"
    return {"type": "WordPiece", "prefix": prefix, "cleanup": False}
