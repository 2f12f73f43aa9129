"""Finds a pattern's matches: with the library's rule for empty ones, and within a time budget."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from math import inf
from threading import Lock
from time import thread_time
from weakref import WeakValueDictionary

import regex
from cachetools import LRUCache, cached

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.limits import MAX_PATTERN_SIZE
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.patterns.published import LINEAR
from tokenloupe.engine.text.patterns.translator import Translator
from tokenloupe.engine.text.visible_text import quoted

BASE_SECONDS = 2.0
SECONDS_PER_CHARACTER = 30e-6

# `regex` is a thousand times slower beside a busy thread if it gives up the GIL at every match.
# So a search holds the GIL for this long, and releases it only if it needs more time.
TURN_SECONDS = 0.05
TEXTS_AT_ONCE = 100  # searched between two checks of the time budget

_deadline: ContextVar[float] = ContextVar("deadline", default=inf)


@contextmanager
def time_budget(characters: int) -> Iterator[None]:
    """Limits the time of one step's patterns. Only this thread's CPU time counts."""
    token = _deadline.set(thread_time() + BASE_SECONDS + SECONDS_PER_CHARACTER * characters)
    try:
        yield
    finally:
        _deadline.reset(token)


class Pattern:
    """`Pattern("a")` is a plain string; `Pattern("a+", Oniguruma)` is a regular expression."""

    def __init__(
        self, source: str, syntax: type[Translator] | None = None, *, trusted: bool = False
    ) -> None:
        """Compiles it. A `trusted` pattern is not timed, and must never match the empty string."""
        self.source = source
        self.size = len(source)  # with its classes and repeats expanded
        self.translation: str | None = None  # in the syntax of `regex`
        # Timing a search makes it four times as slow.
        self._syntax, self._trusted = syntax, trusted or (bool(syntax) and source in LINEAR)
        self.is_regex = syntax is not None
        self._string = re.compile(re.escape(source)) if syntax is None else None
        if syntax is not None:
            translation = syntax(source).translate()
            self.size = max(translation.size, len(translation.source))
            self.translation = translation.source
            self._can_be_empty = translation.can_be_empty
            self._step_after_empty = int(syntax.skips_after_empty_match)
            self._regex = _compile(translation.source)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickles only the source: the translation spells out whole Unicode classes."""
        return compiled, (self.source, self._syntax, self._trusted)

    def __str__(self) -> str:
        return f"the pattern {quoted(self.source, 30)}" if self.is_regex else quoted(self.source)

    def find(self, text: str) -> list[Span]:
        if not text:
            return []
        if self._string is not None:
            return list(map(re.Match.span, self._string.finditer(text)))
        if self._trusted:
            return list(map(regex.Match.span, self._regex.finditer(text, concurrent=False)))
        spans: list[Span] = []
        position = 0
        while position <= len(text):
            self._seconds_left()
            if not self._can_be_empty:
                with suppress(TimeoutError):
                    scan = self._regex.finditer(
                        text, position, concurrent=False, timeout=TURN_SECONDS
                    )
                    spans.extend(map(regex.Match.span, scan))
                    break
                position = spans[-1][1] if spans else position
            match = self._search(text, position)
            if match is None:
                break
            start, end = match.span()
            if start == end and spans and spans[-1][1] == end:
                position += 1  # where Python would retry here for a longer match
            else:
                spans.append((start, end))
                position = end + self._step_after_empty if start == end else end
        return spans

    def covering(self, text: str) -> list[str]:
        """Returns the matches' texts if they are quickly found to cover `text`, else nothing."""
        if self._string is not None or self._can_be_empty or self._regex.groups:
            return []
        if self.source in LINEAR:
            return self._regex.findall(text, concurrent=False)
        self._seconds_left()
        try:
            found: list[str] = self._regex.findall(text, concurrent=False, timeout=TURN_SECONDS)
        except TimeoutError:
            return []
        return found if sum(map(len, found)) == len(text) and all(found) else []

    def occurs_in_each(self, texts: Sequence[str]) -> Iterator[bool]:
        """Yields whether this regular expression matches in each of many short texts."""
        for done in range(0, len(texts), TEXTS_AT_ONCE):
            self._seconds_left()
            some = texts[done : done + TEXTS_AT_ONCE]
            search = partial(self._regex.search, concurrent=False, timeout=TURN_SECONDS)
            try:
                yield from map(bool, list(map(search, some)))
            except TimeoutError:
                yield from (bool(self.find(text)) for text in some)

    def _search(self, text: str, position: int) -> regex.Match[str] | None:
        with suppress(TimeoutError):
            return self._regex.search(text, position, concurrent=False, timeout=TURN_SECONDS)
        # The timeout counts every thread's time, so running into it proves nothing by itself.
        seconds = 0.0
        while True:
            seconds = max(2 * seconds, min(self._seconds_left(), 60.0))
            with suppress(TimeoutError):
                return self._regex.search(text, position, concurrent=True, timeout=seconds)

    def _seconds_left(self) -> float:
        seconds = _deadline.get() - thread_time()
        if seconds < TURN_SECONDS:
            raise TokenizerError(
                f"Matching {self} took too long on this text, so it was stopped. A repeat inside "
                "a repeat, such as (a+)+, can backtrack endlessly: make one possessive, (a++)+.",
                "/pattern",
            )
        return seconds


@cached(WeakValueDictionary(), lock=Lock())
def _compile(translation: str) -> regex.Pattern[str]:
    """Compiles once what is in use, since both of the library's syntaxes often translate alike."""
    return regex.compile(translation, regex.V1, cache_pattern=False)


@cached(LRUCache(MAX_PATTERN_SIZE, getsizeof=lambda pattern: pattern.size + 1000), lock=Lock())
def compiled(source: str, syntax: type[Translator] | None, trusted: bool = False) -> Pattern:
    """Returns a cached `Pattern`. Compiling takes longer than the rest of loading a patch."""
    return Pattern(source, syntax, trusted=trusted)
