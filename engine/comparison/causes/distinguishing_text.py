"""Searches for a text on which two tokenizers differ, guided by how their files differ."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice, product

from tokenloupe.engine.comparison.by_files.file_match import FileMatch, match_files
from tokenloupe.engine.comparison.by_files.settings import members
from tokenloupe.engine.comparison.causes.delta_debugging import Minimizer
from tokenloupe.engine.comparison.records import TextSearch, Verdict
from tokenloupe.engine.comparison.verdict import SEVERITY, Run, TextInput, differ, verdict_on
from tokenloupe.engine.corpus.reading import built_in_corpus
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.schema.field_reader import fields_of
from tokenloupe.engine.text.patterns import Pattern
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.token_text import TokenSpelling

MAX_PER_KIND = 400
MAX_WORDS = 20_000
MAX_SHRINKING_TRIALS = 300
MAX_TOTAL_CHARACTERS = 300_000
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


def find_distinguishing_text(a: Tokenizer, b: Tokenizer) -> Job[TextSearch]:
    yield Progress("Matching the settings", 0, 1)
    files = match_files(a, b)
    if files.entries.are_related:
        yield from files.match_merges_once()
    candidates = list(_candidates(files))

    def verdict_for(inputs: TextInput) -> Verdict:
        first, second = Run(a, inputs), Run(b, inputs)
        return verdict_on(first, second) if differ(first, second) else "identical"

    tried: Counter[str] = Counter()
    best: tuple[TextInput, Verdict] = TextInput(""), "identical"
    for done, (kind, inputs) in enumerate(candidates):
        yield Progress("Trying texts", done, len(candidates))
        if kind == LONG and SEVERITY[best[1]] >= SEVERITY["special_tokens"]:
            break  # a short text that changes the IDs is the better example
        tried[kind] += 1
        if SEVERITY[verdict := verdict_for(inputs)] > SEVERITY[best[1]]:
            best = inputs, verdict
        if SEVERITY[verdict] >= SEVERITY["ids"]:
            break
    inputs, verdict = best
    if verdict == "identical":
        kinds = ", ".join(f"{kind} ({number:,})" for kind, number in tried.items())
        summary = (
            f"No difference on {tried.total():,} test texts, which does not prove that they agree "
            f"on every text. Tried: {kinds}."
        )
        return TextSearch(None, None, None, tuple(tried.items()), summary)

    def still_differs(characters: Sequence[str]) -> bool:
        shorter = inputs._replace(text="".join(characters))
        return bool(characters) and SEVERITY[verdict_for(shorter)] >= SEVERITY[verdict]

    limit = min(MAX_SHRINKING_TRIALS, MAX_TOTAL_CHARACTERS // (len(inputs.text) + 1))
    characters = yield from Minimizer("Shortening the text", still_differs, limit).minimize(
        inputs.text
    )
    inputs = inputs._replace(text="".join(characters))
    paired = "" if inputs.pair is None else f", paired with {quoted(inputs.pair)},"
    summary = f"The text {quoted(inputs.text)}{paired} tells them apart."
    return TextSearch(inputs.text, inputs.pair, verdict_for(inputs), tuple(tried.items()), summary)


def _candidates(files: FileMatch) -> Iterator[tuple[str, TextInput]]:
    added = (str(key[1]) for key in files.added.differences if key[1:])
    every_added = [*files.a.pipeline.added.ids, *files.b.pipeline.added.ids]
    kinds: dict[str, Iterable[str]] = {
        "added tokens that differ": _in_contexts(added),
        "vocabulary entries that differ": _as_texts(files, files.entries.differing),
        "merges that differ": _merged(files),
        "strings from the settings": _in_contexts(_literals(files)),
        "awkward characters": PROBES,
        "added tokens": _in_contexts(every_added),
        "vocabulary entries": _entries(files),
        "built-in sentences": built_in_corpus().rows,
        LONG: _long(files),
    }
    seen: set[str] = set()
    for kind, texts in kinds.items():
        for text in islice((text for text in texts if text not in seen), MAX_PER_KIND):
            seen.add(text)
            yield kind, TextInput(text)
    word = next(_as_texts(files, _spread(list(files.entries.a.ids), 3)[1:]), "a").strip()
    for text, pair in product([word, *_long(files)], repeat=2):
        yield "pairs", TextInput(text, pair)


def _in_contexts(strings: Iterable[str]) -> Iterator[str]:
    return (context.replace("{}", each[:1000]) for each in strings for context in CONTEXTS)


def _as_texts(files: FileMatch, tokens: Iterable[str]) -> Iterator[str]:
    spelling = TokenSpelling.of(files.a.pipeline)
    for token in tokens:
        data = spelling.text(token[:1000], word_spaces=True).encode(errors="surrogateescape")
        text = _completed(data)
        yield from (text.strip(" ") or text, f"a{text}")


def _completed(data: bytes) -> str:
    """Decodes `data`, padding any partial character with bytes that complete it."""
    for head, tail in product((b"", b"\xc3", b"\xe4", b"\xf0\x9f"), (0, 1, 2, 3)):
        for filler in (b"\x9f", b"\xa0", b"\x80"):
            with suppress(UnicodeDecodeError):
                return (head + data + filler * tail).decode()
    return data.decode(errors="ignore")


def _merged(files: FileMatch) -> Iterator[str]:
    if not files.entries.are_related or files.merges is None:
        return
    prefix = files.a.pipeline.model.component.subword_prefix
    rows = islice(files.merges.differing, MAX_PER_KIND)
    yield from _as_texts(files, (left + right.removeprefix(prefix) for left, right in rows))
    # A merge that only moved shows where it competes with a neighbour, inside a longer entry.
    if moved := [row.left + row.right.removeprefix(prefix) for row in files.merges.rows.moved]:
        holds_one = re.compile("|".join(map(re.escape, moved[:20]))).search
        yield from _as_texts(files, filter(holds_one, files.entries.a.ids))


def _literals(files: FileMatch) -> Iterator[str]:
    """Yields the strings in the settings that differ, and the literal parts of their regexes."""
    for side, (name, slot) in product((files.a, files.b), files.slots.items()):
        for member in members(side.pipeline, name) if slot.differences else ():
            for name in fields_of(type(member.component)):
                value = getattr(member.component, name)
                if isinstance(value, Pattern) and value.is_regex:
                    bare = re.sub(r"\\[pP]\{[^}]*\}|\\[A-Za-z]|\{[\d,]*\}", "|", value.source)
                    for stretch in re.findall(r"[^\\|()\[\]?*+^]+", bare):
                        yield from (stretch, stretch.upper(), stretch * 5)
                elif isinstance(value, Pattern | str):
                    yield value if isinstance(value, str) else value.source


def _entries(files: FileMatch) -> Iterator[str]:
    """Yields texts made of entries, which one side may keep whole and the other split."""
    tokens = _spread(list(files.entries.a.ids), MAX_PER_KIND * ENTRIES_PER_TEXT)
    texts = list(_as_texts(files, tokens))[::2]
    step = 1 if len(texts) <= MAX_PER_KIND else ENTRIES_PER_TEXT
    return (" ".join(texts[at : at + step]) for at in range(0, len(texts), step))


def _spread(items: Sequence[str], limit: int) -> Sequence[str]:
    return items[:: -(-len(items) // limit) or 1]


def _long(files: FileMatch) -> list[str]:
    if not files.slots["truncation"].differences:
        return []
    sides = files.a.pipeline, files.b.pipeline
    limit = min(each.component.max_length for side in sides for each in side.truncation)
    words = " ".join(islice(_entries(files), 200)).split() or ["a"]
    return [" ".join(word[:8] for word in islice(cycle(words), min(2 * limit + 2, MAX_WORDS)))]
