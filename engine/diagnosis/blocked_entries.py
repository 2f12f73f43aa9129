"""Finds vocabulary entries whose own text never reaches the model in one pre-token.

Each entry's text goes through the steps before the model, alone and then between neighbours. If it
arrives in none of these, the step that it got furthest to is responsible.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.text_steps import (
    Culprit,
    TextComponent,
    as_pieces,
    main_culprit,
    options_off,
    run_step,
    text_steps,
)
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.text.byte_alphabet import read_byte_token, read_bytes
from tokenloupe.engine.text.pieces import PLAIN, Pieces

BATCH_SIZE = 5000
SEARCHED_TOGETHER = 250  # each is looked for in the output for them all
NEIGHBOURS = ("none", "own characters", "letters", "both", "no spaces")
EDGE = "\ud800"  # marks the edges of pieces; no text can contain a surrogate


class _Entry(NamedTuple):
    name: str
    stem: str  # without its affixes
    text: str  # what one would type
    starts_word: bool | None  # None if the model allows either
    ends_word: bool | None


class _Attempt(NamedTuple):
    entry: _Entry
    text: str  # the entry's text, with any neighbours


class Blocked(NamedTuple):
    entry: str
    example: str


def blocked_entries(context: Context) -> Job[dict[Culprit, list[Blocked]]]:
    """Returns the blocked entries by the field that blocks them."""
    names = [name for name in context.ids if name not in context.added_ids]
    search, found = _Search(context), defaultdict(list)
    for start in range(0, len(names), BATCH_SIZE):
        yield Progress("Running every entry through the pipeline", start, len(names))
        doubtful = search.not_arriving_whole(names[start : start + BATCH_SIZE])
        for first in range(0, len(doubtful), SEARCHED_TOGETHER):
            for culprit, attempt in search.blocked(doubtful[first : first + SEARCHED_TOGETHER]):
                found[culprit].append(Blocked(attempt.entry.name, attempt.text))
    return dict(found)


class _Search:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.steps = text_steps(context.pipeline)
        self.components: list[TextComponent] = [each.component for each in self.steps]
        spelling = (at for at, each in enumerate(self.steps) if each.label.spells_bytes)
        # After this many steps, the typed form of a text no longer counts as present.
        self.respelled_after = next(spelling, len(self.steps) - 1) + 1
        marker, spaced = context.spelling.marker, "".join(context.trace("a b").pre_tokens)
        self.has_markers = context.pipeline.byte_level or marker in spaced
        self.has_positions = bool(context.prefix or context.suffix or context.model.has_whole_words)

    def blocked(self, names: Sequence[str]) -> Iterator[tuple[Culprit, _Attempt]]:
        pending = list(filter(None, map(self._entry, names)))
        furthest: dict[_Entry, tuple[int, _Attempt]] = {}
        tried: set[_Attempt] = set()
        for style in NEIGHBOURS:
            attempts = [_Attempt(each, _with_neighbours(each, style)) for each in pending]
            attempts = [each for each in attempts if each not in tried]
            tried.update(attempts)
            for attempt, passed in zip(attempts, self._passed(attempts), strict=True):
                if attempt.entry not in furthest or passed > furthest[attempt.entry][0]:
                    furthest[attempt.entry] = passed, attempt
            pending = [each for each in pending if furthest[each][0] < len(self.steps)]
        by_step = defaultdict(list)
        for passed, attempt in map(furthest.__getitem__, pending):
            by_step[passed].append(attempt)
        for number, attempts in sorted(by_step.items()):
            yield from self._with_culprits(number, attempts)

    def not_arriving_whole(self, names: Sequence[str]) -> Sequence[str]:
        """A fast path: written as the words of one text, most entries arrive as they are."""
        context = self.context
        if context.suffix:
            return names
        words = [as_word(name, context.prefix) for name in names] if context.prefix else names
        marker = "Ġ" if context.pipeline.byte_level else context.spelling.marker
        stems = [word.removeprefix(marker) for word in words] if self.has_markers else words
        if context.pipeline.byte_level:
            data = (read_bytes(stem) or b"" for stem in stems)
            text = b" ".join(data).decode(errors="ignore")
        else:
            text = " ".join(stems)
        pieces = Pieces.from_texts(
            f"a {text}", has_offsets=context.pipeline.dialect.reports_offsets
        )
        for component in self.components:
            pieces = run_step(component, pieces)
        arrived = set(_plain(pieces))
        if not self.has_positions:  # any part of a pre-token can then be a token
            joined = EDGE.join(arrived)
            arrived.update(joined.replace(marker, EDGE + marker).split(EDGE))
            arrived.update(joined.replace(marker, EDGE).split(EDGE))
        return [name for name, word in zip(names, words, strict=True) if word not in arrived]

    def _text(self, name: str) -> str | None:
        return self.context.text_of(name) if self.has_markers else self._stem(name)

    def _stem(self, name: str) -> str:
        return name.removeprefix(self.context.prefix).removesuffix(self.context.suffix) or name

    def _entry(self, name: str) -> _Entry | None:
        context, text = self.context, self._text(name)
        if not text or read_byte_token(name) is not None:
            return None
        stem = self._stem(name)
        starts = ends = True if context.model.has_whole_words else None
        if context.prefix:
            starts = stem == name or not name.startswith(context.prefix)
        if context.suffix:
            ends = stem != name and name.endswith(context.suffix)
        return _Entry(name, stem, text, starts, ends)

    def _passed(
        self, attempts: Sequence[_Attempt], components: Sequence[TextComponent] = ()
    ) -> list[int]:
        """Returns, for each attempt, the number of the last step after which its entry is there."""
        if not attempts:
            return []
        stages = [as_pieces(self.context, [each.text for each in attempts])]
        for component in components or self.components:
            stages.append(run_step(component, stages[-1]))
        passed, absent = [0] * len(attempts), list(range(len(attempts)))
        for number in range(len(stages) - 1, 0, -1):
            joined = EDGE.join(["", *_plain(stages[number]), ""])
            may_be_typed = number < self.respelled_after
            for at in absent:
                if _is_present(attempts[at].entry, joined, may_be_typed):
                    passed[at] = number
            if not (absent := [at for at in absent if not passed[at]]):
                break
        return passed

    def _with_culprits(
        self, number: int, attempts: Sequence[_Attempt]
    ) -> Iterator[tuple[Culprit, _Attempt]]:
        """Blames the first option of the step without which an entry passes, or else the step."""
        for culprit, off in options_off(self.steps[number]):
            passed = self._passed(attempts, [*self.components[:number], off])
            results = list(zip(attempts, passed, strict=True))
            yield from ((culprit, attempt) for attempt, last in results if last > number)
            attempts = [attempt for attempt, last in results if last <= number]
        culprit = main_culprit(self.context, self.steps[number])
        yield from ((culprit, attempt) for attempt in attempts)


def as_word(entry: str, prefix: str) -> str:
    """Returns a shortest word that can contain an entry: `##ing` gives `aing`."""
    continues_word = prefix and entry.startswith(prefix) and entry != prefix
    return f"a{entry.removeprefix(prefix)}" if continues_word else entry


def _plain(pieces: Pieces) -> Iterator[str]:
    return compress(pieces, map(PLAIN.__eq__, pieces.added_ids))


def _is_present(entry: _Entry, joined: str, may_be_typed: bool) -> bool:
    """Returns whether some piece holds the entry, in a position that the model allows."""
    for form in {entry.stem, entry.text} if may_be_typed else [entry.stem]:
        wanted = f"{EDGE if entry.starts_word else ''}{form}{EDGE if entry.ends_word else ''}"
        at = joined.find(wanted)
        while at >= 0:
            fits_left = entry.starts_word is not False or joined[at - 1] not in (EDGE, " ")
            fits_right = entry.ends_word is not False or joined[at + len(wanted)] not in (EDGE, " ")
            if fits_left and fits_right:
                return True
            at = joined.find(wanted, at + 1)
    return False


def _with_neighbours(entry: _Entry, style: str) -> str:
    """Returns a text to try. A side that must continue the word always gets a neighbour."""
    text = entry.text
    if style == "no spaces":  # a step may write the marker only where the text has no space
        return text.strip() or text

    def neighbour(own: str, is_word_edge: bool | None) -> str:
        if is_word_edge or (is_word_edge is None and style == "none"):
            return ""
        return {"letters": "a", "both": f"{own}a"}.get(style, own)

    left, right = neighbour(text[0], entry.starts_word), neighbour(text[-1], entry.ends_word)
    return left[::-1] + text + right
