"""Finds a vocabulary entry's place in the file, and the text that gives it."""

from collections.abc import Mapping
from functools import cached_property

from tokenloupe.engine.schema.document import Json, child
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.token_text import TokenSpelling, has_partial_character


class Entries:
    """The vocabulary entries and added tokens of one tokenizer."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.document = tokenizer.document
        self.pipeline = tokenizer.pipeline
        self.model = self.pipeline.model.component
        self.spelling = TokenSpelling.of(self.pipeline)
        # A byte-level model of layout 2.0 may have respelled its entries; pointers need the file's.
        is_respelled = self.pipeline.decodes_bytes
        self.ids: Mapping[str, int] = (
            self.document["model"]["vocab"] if is_respelled else self.model.vocab.ids
        )
        self.added: list[Json] = self.document.get("added_tokens", [])

    def entry_pointer(self, entry: str) -> str:
        return child("/model/vocab", entry if self.model.scores is None else self.ids[entry])

    def added_pointer(self, token_id: int) -> str:
        """Returns an added token's pointer: that of the last entry, if it is listed twice."""
        return f"/added_tokens/{self._added_indexes[self.pipeline.added.tokens[token_id].content]}"

    @cached_property
    def _added_indexes(self) -> dict[str, int]:
        return {entry["content"]: index for index, entry in enumerate(self.added)}

    def text_of(self, entry: str) -> str | None:
        """Returns what one would type to get an entry, or None for a part of a character."""
        text = self.spelling.text(entry)
        return None if has_partial_character(text) else text

    @cached_property
    def unlimited(self) -> Tokenizer:
        """The tokenizer without truncation and padding, which hide what the other stages do."""
        keys = [key for key in ("truncation", "padding") if self.document.get(key)]
        patch = [{"op": "add", "path": f"/{key}", "value": None} for key in keys]
        return self.tokenizer.patched(patch) if patch else self.tokenizer
