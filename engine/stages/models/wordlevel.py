"""WordLevel: a pre-token is in the vocabulary, or it is unknown."""

from dataclasses import dataclass

from tokenloupe.engine.stages.models.model import Model
from tokenloupe.engine.trace.model_work import WordLevelWork
from tokenloupe.engine.trace.tokens import Token, Tokenization


@dataclass(frozen=True)
class WordLevel(Model):
    unk_token: str

    has_whole_words = True
    expects_words = True

    def describe(self) -> str:
        return "Looks up each whole pre-token. One that is not in the vocabulary becomes unknown."

    def why_unknown(self) -> str:
        return "not in the vocabulary as a whole"

    def tokenize(self, text: str) -> Tokenization:
        if text in self.vocab.ids:
            return Tokenization([Token(self.vocab.ids[text], text, 0, len(text))])
        token = self.unknown(self.unk_token, text, 0, len(text))
        return Tokenization([token], unknown=range(len(text)))

    def explain(self, text: str, start: int, end: int) -> WordLevelWork:
        return WordLevelWork(text, 0, len(text), tuple(self.tokenize(text).tokens))
