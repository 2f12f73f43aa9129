"""The components of one tokenizer, in the order in which they run."""

from collections.abc import Sequence
from dataclasses import dataclass

from tokenloupe.engine.errors import Note
from tokenloupe.engine.schema.component_reader import Labeled
from tokenloupe.engine.schema.model_tables import ModelTables
from tokenloupe.engine.stages.added_tokens import AddedTokens, AddedVocabulary
from tokenloupe.engine.stages.decoders import Decoder
from tokenloupe.engine.stages.models import Model
from tokenloupe.engine.stages.models.vocabulary import Vocabulary
from tokenloupe.engine.stages.normalizers import Normalizer
from tokenloupe.engine.stages.padding import Padding
from tokenloupe.engine.stages.post_processors import PostProcessor
from tokenloupe.engine.stages.pre_tokenizers import PreTokenizer
from tokenloupe.engine.stages.truncation import Truncation
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.text.dialect import Dialect


@dataclass(frozen=True)
class Pipeline:
    """A tokenizer's components, with each Sequence flattened. An absent one is an empty list."""

    raw_added_tokens: Sequence[Labeled[AddedTokens]]
    normalizers: Sequence[Labeled[Normalizer]]
    normalized_added_tokens: Sequence[Labeled[AddedTokens]]
    piece_normalizers: Sequence[Labeled[Normalizer]]
    pre_tokenizers: Sequence[Labeled[PreTokenizer]]
    model: Labeled[Model]
    truncation: Sequence[Labeled[Truncation]]
    post_processors: Sequence[Labeled[PostProcessor]]
    padding: Sequence[Labeled[Padding]]
    decoders: Sequence[Labeled[Decoder]]

    added: AddedVocabulary
    has_post_processor: bool  # an empty Sequence counts
    dialect: Dialect
    tables: ModelTables
    notes: Sequence[Note]
    decodes_bytes: bool = False  # in layout 2.0, a byte-level model decodes by itself

    @property
    def byte_level(self) -> bool:
        """Whether the vocabulary is written in GPT-2's byte alphabet."""
        return any(each.label.spells_bytes for each in (*self.normalizers, *self.pre_tokenizers))

    @property
    def vocabulary(self) -> Vocabulary:
        """The model's vocabulary, as the library reports it."""
        vocabulary = self.model.component.vocab
        return vocabulary.in_byte_alphabet if self.decodes_bytes else vocabulary

    def id_to_token(self, token_id: int) -> str | None:
        if token_id in self.added.spellings:
            return self.added.spellings[token_id]
        token = self.model.component.vocab.tokens.get(token_id)
        return byte_alphabet.ensure_byte_alphabet(token) if token and self.decodes_bytes else token

    def spelling(self, token_id: int) -> str:
        token = self.id_to_token(token_id)
        return f"[ID {token_id}]" if token is None else token

    def for_decoder(self, token_id: int, token: str) -> str:
        """Returns the token as the decoders get it: in the byte alphabet if `decodes_bytes`."""
        if not self.decodes_bytes:
            return token
        entry = self.model.component.vocab.tokens.get(token_id)
        return (
            byte_alphabet.to_byte_alphabet(token)
            if entry is None
            else byte_alphabet.ensure_byte_alphabet(entry)
        )
