"""Finds vocabulary entries whose own text never reaches the model in one pre-token.

Each entry's text goes through the steps before the model, alone and then between neighbours. If it
arrives in none of these, the step that it got furthest to is responsible.

Results are cached by batch. An edit of the vocabulary or of the added tokens repeats only the
batches that it touches.
"""

from codecs import charmap_encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import blake2b
from itertools import filterfalse, pairwise
from typing import NamedTuple

from tokenloupe.engine.diagnosis import result_cache
from tokenloupe.engine.diagnosis.context import EDGE, Context
from tokenloupe.engine.diagnosis.text_steps import (
    Culprit,
    TextComponent,
    main_culprit,
    options_off,
    text_steps,
    texts_by_step,
)
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.schema.document import write
from tokenloupe.engine.stages.added_tokens import AddedTokens
from tokenloupe.engine.text.byte_alphabet import LETTER_OF, read_byte_token, read_bytes

BATCH_SIZE = 5000
SEARCHED_TOGETHER = 250  # each is looked for in the output for them all
NEIGHBOURS = ("none", "own characters", "letters", "both", "no spaces")
_BYTES = {ord(letter): byte for byte, letter in LETTER_OF.items()}
STEP_KEYS = ("version", "normalizer", "piece_normalizer", "pre_tokenizer")
MAX_EDITED_TOKENS = 100  # with more, searching again is as fast as looking for each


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


class _BatchResult(NamedTuple):
    found: list[tuple[Culprit, Blocked]]
    added: frozenset[tuple[str, object]]  # as in `_added_rules`
    searched: str  # all the text in which added tokens were looked for


def blocked_entries(context: Context) -> Job[dict[Culprit, list[Blocked]]]:
    """Returns the blocked entries by the field that blocks them."""
    search, found, done = _Search(context), defaultdict(list), 0
    for names in _batches(context):
        yield Progress("Running every entry through the pipeline", done, len(context.ids))
        for culprit, blocked in search.cached_search(names):
            found[culprit].append(blocked)
        done += len(names)
    return dict(found)


def _batches(context: Context) -> Iterator[list[str]]:
    """Ends batches at round IDs, so that adding or removing an entry changes only one of them."""
    names, added = list(context.ids), context.added_ids
    cuts = [0]
    for at, number in enumerate(context.ids.values()):
        if not number % BATCH_SIZE and at - cuts[-1] > BATCH_SIZE // 2:
            cuts.append(at)
    for start, end in pairwise([*cuts, len(names)]):
        for first in range(start, end, 2 * BATCH_SIZE):
            batch = names[first : min(end, first + 2 * BATCH_SIZE)]
            yield list(filterfalse(added.__contains__, batch))


def _added_rules(components: Sequence[TextComponent]) -> frozenset[tuple[str, object]]:
    """Returns each text that an added token matches, with what decides the effect of a match."""
    rules = defaultdict(list)
    for step in (each for each in components if isinstance(each, AddedTokens)):
        for number, token in step.tokens.items():
            flags = token.normalized, token.single_word, token.lstrip, token.rstrip
            is_skipped = token.special and step.split_special_tokens
            rules[step.spellings[number]].append((number, *flags, is_skipped))
    # IDs matter only between tokens that match the same text, and a new entry shifts them all.
    return frozenset((t, (*r,) if len(r) > 1 else r[0][1:]) for t, r in rules.items())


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
        self.labels = [each.label for each in self.steps]
        self.added = _added_rules(self.components)
        self._edited_since = cache(self.added.symmetric_difference)
        self.searched: list[str] = []
        steps = [each.stage if each.stage == "added_tokens" else each for each in self.labels]
        written = write(list(map(context.document.get, STEP_KEYS)))
        self.settings = _digest(repr((written, steps, context.spelling, self.has_markers)))

    def cached_search(self, names: Sequence[str]) -> list[tuple[Culprit, Blocked]]:
        key = self.settings, _digest(EDGE.join([*names, ""]))
        result: _BatchResult | None = result_cache.get(key)
        if result is None or not self._still_holds(result):
            result = self.search(names)
            result_cache.put(key, result, len(result.searched) + 100 * len(result.found))
        return result.found

    def _still_holds(self, result: _BatchResult) -> bool:
        edited = self._edited_since(result.added)
        return (
            len(edited) <= MAX_EDITED_TOKENS
            and not any(text in result.searched for text, _ in edited)
            and all(culprit.label in self.labels for culprit, _ in result.found)
        )

    def search(self, names: Sequence[str]) -> _BatchResult:
        self.searched.clear()
        doubtful = self.candidates(names)
        found = [
            (culprit, Blocked(attempt.entry.name, attempt.text))
            for first in range(0, len(doubtful), SEARCHED_TOGETHER)
            for culprit, attempt in self.blocked(doubtful[first : first + SEARCHED_TOGETHER])
        ]
        return _BatchResult(found, self.added, EDGE.join(dict.fromkeys(self.searched)))

    def _run(
        self, components: Sequence[TextComponent], texts: Sequence[str]
    ) -> list[Sequence[str]]:
        stages = texts_by_step(self.context, components, texts)
        for component, given in zip(components, stages, strict=False):
            if isinstance(component, AddedTokens):
                self.searched += given
        return stages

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

    def candidates(self, names: Sequence[str]) -> Sequence[str]:
        """Returns the entries that need a full search. Most pass as the words of one text."""
        context = self.context
        if context.suffix:
            return names
        words = [as_word(name, context.prefix) for name in names] if context.prefix else names
        marker = "Ġ" if context.pipeline.byte_level else context.spelling.marker
        stems = [word.removeprefix(marker) for word in words] if self.has_markers else words
        text = _as_text(stems) if context.pipeline.byte_level else " ".join(stems)
        arrived = set(self._run(self.components, [f"a {text}"])[-1])
        doubtful = [name for name, word in zip(names, words, strict=True) if word not in arrived]
        if self.has_positions:
            return doubtful
        # Any part of a pre-token can be a token, and some entries are whole only without a space.
        doubtful = [name for name in doubtful if marker in name or marker + name not in arrived]
        joined = EDGE.join([piece for piece in arrived if marker in piece[1:]])
        parts = {*joined.replace(marker, EDGE + marker).split(EDGE)}
        parts.update(joined.replace(marker, EDGE).split(EDGE))
        doubtful = list(filterfalse(parts.__contains__, doubtful))
        alone = self._run(self.components, list(filter(None, map(self._text, doubtful))))[-1]
        return list(filterfalse(set(alone).__contains__, doubtful))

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
        stages = self._run(components or self.components, [each.text for each in attempts])
        passed, absent = [0] * len(attempts), list(range(len(attempts)))
        for number in range(len(stages) - 1, 0, -1):
            joined = EDGE.join(["", *stages[number], ""])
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


def _as_text(stems: Sequence[str]) -> str:
    """Joins byte-level entries with spaces, leaving out what is not a whole character."""
    try:
        data = charmap_encode("Ġ".join(stems), "strict", _BYTES)[0]
    except UnicodeEncodeError:
        data = b" ".join(read_bytes(stem) or b"" for stem in stems)
    return data.decode(errors="ignore")


def _digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass")).digest()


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
