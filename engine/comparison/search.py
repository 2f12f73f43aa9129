"""Looks for a text that tells two tokenizers apart, starting from how their files differ."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from tokenloupe.engine.comparison.meaning import members
from tokenloupe.engine.comparison.pairing import Pairing, pairing_of
from tokenloupe.engine.comparison.records import Search, Verdict
from tokenloupe.engine.comparison.runs import GRAVITY, Question, Run, differ, verdict_on
from tokenloupe.engine.comparison.shrinking import Shrinker
from tokenloupe.engine.corpus.reading import built_in_corpus
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.text.patterns import Pattern
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.token_text import TokenSpelling

MAX_OF_A_KIND = 400
MAX_WORDS = 20_000
MAX_SHRINKING_TRIALS = 300
CHARACTERS_IN_ALL_TRIALS = 300_000
ENTRIES_PER_TEXT = 8
LONG = "long texts"

# What normalizers and patterns tend to disagree on.
PROBES = (
    *("a", " a", "a ", "a  b", "a\tb", "a\nb", "a \n\n b", "a\r\nb", "Hello World", "camelCase"),
    *("HTTPServer", "it's I'M we'LL", "do not , a .", "1234567", "a1b2", "3.14", "a-b_c", "a...?!"),
    *("(a) [b] $5", "é", "e\u0301", "É", "ß", "İ", "ﬁ", "Ａ", "½ ²", "中文", "aあ中", "한", "😀"),
    *("a\u00a0b", "a\u200db", "a\u00adb", "a\x01b", "a\ufffdb", "٣٤", "aa", "a" * 120, "", " "),
)
CONTEXTS = ("{}", "a {} b", "a{}b", "{}{}")


def find_distinguishing_text(a: Tokenizer, b: Tokenizer) -> Job[Search]:
    yield Progress("Matching the settings", 0, 1)
    pairing = pairing_of(a, b)
    if pairing.entries.are_related:
        yield from pairing.matching_merges()
    candidates = list(_candidates(pairing))

    def judged(question: Question) -> Verdict:
        first, second = Run(a, question), Run(b, question)
        return verdict_on(first, second) if differ(first, second) else "identical"

    tried: Counter[str] = Counter()
    best: tuple[Question, Verdict] = Question(""), "identical"
    for done, (kind, question) in enumerate(candidates):
        yield Progress("Trying texts", done, len(candidates))
        if kind == LONG and GRAVITY[best[1]] >= GRAVITY["special_tokens"]:
            break  # a short text that changes the IDs is the better example
        tried[kind] += 1
        if GRAVITY[verdict := judged(question)] > GRAVITY[best[1]]:
            best = question, verdict
        if GRAVITY[verdict] >= GRAVITY["ids"]:
            break
    question, verdict = best
    if verdict == "identical":
        kinds = ", ".join(f"{kind} ({number:,})" for kind, number in tried.items())
        summary = (
            f"None of {tried.total():,} texts tells them apart, which does not prove that no text "
            f"does. Tried: {kinds}."
        )
        return Search(None, None, None, tuple(tried.items()), summary)

    def still_tells(characters: Sequence[str]) -> bool:
        shorter = question._replace(text="".join(characters))
        return bool(characters) and GRAVITY[judged(shorter)] >= GRAVITY[verdict]

    most = min(MAX_SHRINKING_TRIALS, CHARACTERS_IN_ALL_TRIALS // (len(question.text) + 1))
    characters = yield from Shrinker("Shortening the text", still_tells, most).shrink(question.text)
    question = question._replace(text="".join(characters))
    paired = "" if question.pair is None else f", paired with {quoted(question.pair)},"
    summary = f"The text {quoted(question.text)}{paired} tells them apart."
    return Search(question.text, question.pair, judged(question), tuple(tried.items()), summary)


def _candidates(pairing: Pairing) -> Iterator[tuple[str, Question]]:
    added = (str(key[1]) for key in pairing.added.differences if key[1:])
    sides = pairing.a.pipeline, pairing.b.pipeline
    every_added = (content for side in sides for content in side.added.ids)
    kinds: dict[str, Iterable[str]] = {
        "added tokens that differ": _in_contexts(added),
        "vocabulary entries that differ": _as_texts(pairing, pairing.entries.differing),
        "merges that differ": _merged(pairing),
        "strings from the settings": _in_contexts(_literals(pairing)),
        "awkward characters": PROBES,
        "added tokens": _in_contexts(every_added),
        "vocabulary entries": _entries(pairing),
        "built-in sentences": built_in_corpus().rows,
        LONG: _long(pairing),
    }
    seen: set[str] = set()
    for kind, texts in kinds.items():
        for text in islice((text for text in texts if text not in seen), MAX_OF_A_KIND):
            seen.add(text)
            yield kind, Question(text)
    word = next(_as_texts(pairing, _spread(list(pairing.entries.a.ids), 3)[1:]), "a").strip()
    for text, pair in product([word, *_long(pairing)], repeat=2):
        yield "pairs", Question(text, pair)


def _in_contexts(strings: Iterable[str]) -> Iterator[str]:
    return (context.replace("{}", each[:1000]) for each in strings for context in CONTEXTS)


def _as_texts(pairing: Pairing, tokens: Iterable[str]) -> Iterator[str]:
    spelling = TokenSpelling.of(pairing.a.pipeline)
    for token in tokens:
        data = spelling.text(token[:1000], word_spaces=True).encode(errors="surrogateescape")
        text = _completed(data)
        yield from (text.strip(" ") or text, f"a{text}")


def _completed(data: bytes) -> str:
    """A token may hold a part of a character. This finds a whole one that has those bytes."""
    for head, tail in product((b"", b"\xc3", b"\xe4", b"\xf0\x9f"), (0, 1, 2, 3)):
        for filler in (b"\x9f", b"\xa0", b"\x80"):
            try:
                return (head + data + filler * tail).decode()
            except UnicodeDecodeError:
                continue
    return data.decode(errors="ignore")


def _merged(pairing: Pairing) -> Iterator[str]:
    if not pairing.entries.are_related or pairing.merges is None:
        return
    prefix = TokenSpelling.of(pairing.a.pipeline).prefix
    rows = islice(pairing.merges.differing, MAX_OF_A_KIND)
    joined = [left + right.removeprefix(prefix) for left, right in rows]
    yield from _as_texts(pairing, joined)
    # A merge that only moved shows where it competes with a neighbour, inside a longer entry.
    if moved := [
        left + right.removeprefix(prefix) for left, right, *_ in pairing.merges.rows.moved
    ]:
        holds_one = re.compile("|".join(map(re.escape, moved[:20]))).search
        yield from _as_texts(pairing, filter(holds_one, pairing.entries.a.ids))


def _literals(pairing: Pairing) -> Iterator[str]:
    """The strings that components look for or put in, and the plain stretches of their patterns."""
    for side, (name, slot) in product((pairing.a, pairing.b), pairing.slots.items()):
        for member in members(side.pipeline, name) if slot.differences else ():
            for value in vars(member.component).values():
                if isinstance(value, Pattern) and value.is_regex:
                    bare = re.sub(r"\\[pP]\{[^}]*\}|\\[A-Za-z]|\{[\d,]*\}", "|", value.source)
                    for stretch in re.findall(r"[^\\|()\[\]?*+^]+", bare):
                        yield from (stretch, stretch.upper(), stretch * 5)
                elif isinstance(value, Pattern | str):
                    yield value if isinstance(value, str) else value.source


def _entries(pairing: Pairing) -> Iterator[str]:
    """An entry that one side makes whole is a text that the other may cut."""
    tokens = _spread(list(pairing.entries.a.ids), MAX_OF_A_KIND * ENTRIES_PER_TEXT)
    texts = list(_as_texts(pairing, tokens))[::2]
    step = 1 if len(texts) <= MAX_OF_A_KIND else ENTRIES_PER_TEXT
    return (" ".join(texts[at : at + step]) for at in range(0, len(texts), step))


def _spread(items: Sequence[str], most: int) -> Sequence[str]:
    return items[:: -(-len(items) // most) or 1]


def _long(pairing: Pairing) -> list[str]:
    if not pairing.slots["truncation"].differences:
        return []
    sides = pairing.a.pipeline, pairing.b.pipeline
    limit = min(each.component.max_length for side in sides for each in side.truncation)
    words = [text for text in islice(_entries(pairing), 200) if text.strip()] or ["a"]
    words = " ".join(words).split()
    return [" ".join(words[at % len(words)][:8] for at in range(min(2 * limit + 2, MAX_WORDS)))]
