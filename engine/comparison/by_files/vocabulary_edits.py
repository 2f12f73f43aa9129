"""Finds the entries that differ between two models' vocabularies."""

from tokenloupe.engine.comparison.by_files.differences import FileSide, Located, difference
from tokenloupe.engine.comparison.records import Difference
from tokenloupe.engine.schema.document import child
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import count


class VocabularyEdits:
    """The entries that differ, matched by their stored spelling."""

    def __init__(self, a: FileSide, b: FileSide) -> None:
        self._sides = a, b
        self.a, self.b = a.pipeline.tables.vocabulary, b.pipeline.tables.vocabulary
        ours, theirs = self.a.ids, self.b.ids
        unequal = [t for t, number in ours.items() if theirs.get(t) != number]
        self.only_a = [token for token in unequal if token not in theirs]
        self.other_id = [token for token in unequal if token in theirs]
        self.only_b = [token for token in theirs if token not in ours]
        scores_a, scores_b = a.pipeline.model.component.scores, b.pipeline.model.component.scores
        self.other_score: list[str] = []
        if scores_a and scores_b:
            common = (token for token in ours if token in theirs)
            self.other_score = [t for t in common if scores_a[ours[t]] != scores_b[theirs[t]]]
        self.differing = dict.fromkeys([*unequal, *self.only_b, *self.other_score])
        self.shared = len(ours) - len(self.only_a)

    @property
    def are_related(self) -> bool:
        """Returns whether 50% of the smaller vocabulary has the same IDs, or 90% is shared."""
        smaller = min(len(self.a.ids), len(self.b.ids))
        return self.shared - len(self.other_id) >= 0.5 * smaller or self.shared >= 0.9 * smaller

    def table_difference(self) -> Difference | None:
        if not self.differing and self.a.entry_count == self.b.entry_count:
            return None
        lists = {
            "only in A": self.only_a,
            "only in B": self.only_b,
            "with another ID": self.other_id,
            "with another score": self.other_score,
        }
        parts = [f"{count(len(v), 'entry', 'entries')} {how}" for how, v in lists.items() if v]
        summary = f"Vocabulary: {', '.join(parts) or 'an entry is repeated on one side'}."
        if not self.are_related:  # counts by spelling would contradict those by text
            summary = "The vocabularies are unrelated."
        a, b = (side.at("/model/vocab") for side in self._sides)
        return difference("model", a, b, summary)

    def entry_difference(self, token: str) -> Difference:
        id_a, id_b = self.a.ids.get(token), self.b.ids.get(token)
        a, b = _entry(self._sides[0], token, id_a), _entry(self._sides[1], token, id_b)
        entry = f"entry {quoted(token)}"
        if not (a and b):
            summary = f"Only {'A' if a else 'B'} has the vocabulary {entry}."
        elif id_a != id_b:
            summary = f"The {entry} has the ID {id_a} in A and {id_b} in B."
        else:
            # As the library parses them: that can be one bit from what Python makes of the digits.
            ours, theirs = (_score(side, token) for side in self._sides)
            summary = f"The {entry} has the score {ours!r} in A and {theirs!r} in B."
        return difference("model", a, b, summary)


def _score(side: FileSide, token: str) -> float:
    scores = side.pipeline.model.component.scores or ()
    return float(scores[side.pipeline.tables.vocabulary.ids[token]])


def _entry(side: FileSide, token: str, number: int | None) -> Located | None:
    key = token if side.pipeline.model.component.scores is None else number
    return None if key is None or number is None else side.at(child("/model/vocab", key))
