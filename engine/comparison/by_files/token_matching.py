"""Matches two vocabularies token by token, and says whether B can replace A."""

from dataclasses import replace
from operator import itemgetter

from tokenloupe.engine.comparison.records import Entry, StandIn, VocabularyDifference
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.text.byte_alphabet import read_byte_token
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.token_text import TokenSpelling
from tokenloupe.engine.wording import count

ENTRIES_PER_REPORT = 20_000

# Maps the key that a token is matched by to its text, stored spelling and ID.
Listing = dict[str, tuple[str, str, int]]


def match_vocabularies(a: Tokenizer, b: Tokenizer, related: bool) -> Job[VocabularyDifference]:
    spellings = {replace(TokenSpelling.of(each.pipeline), has_byte_tokens=True) for each in (a, b)}
    respelled = not related and len(spellings) > 1
    ours = yield from _listing(a, "A", by_text=respelled)
    theirs = yield from _listing(b, "B", by_text=respelled)
    shared: list[Entry] = []
    other_id: list[Entry] = []
    only_a = []
    for done, (key, (text, token, number)) in enumerate(ours.items()):
        if done % ENTRIES_PER_REPORT == 0:
            yield Progress("Matching the vocabularies", done, len(ours))
        if match := theirs.pop(key, None):
            entry = Entry(text, token, match[1], number, match[2])
            (shared if number == match[2] else other_id).append(entry)
        else:
            only_a.append(Entry(text, token, None, number, None))
    only_b = [Entry(text, None, token, None, number) for text, token, number in theirs.values()]
    return VocabularyDifference((*shared,), (*other_id,), (*only_a,), (*only_b,), respelled)


def _listing(tokenizer: Tokenizer, name: str, *, by_text: bool) -> Job[Listing]:
    pipeline = tokenizer.pipeline
    spelling, added = TokenSpelling.of(pipeline), pipeline.added.ids
    entries = sorted({**pipeline.tables.vocabulary.ids, **added}.items(), key=itemgetter(1))
    result: Listing = {}
    for done, (token, number) in enumerate(entries):
        if done % ENTRIES_PER_REPORT == 0:
            yield Progress(f"Reading the vocabulary of {name}", done, len(entries))
        text = token if token in added else spelling.text(token, word_spaces=True)
        key = text if by_text else token
        # Two tokens can have one text, as "A" and "<0x41>" do. One is then keyed by spelling.
        if key in result:
            earlier = result[key][1]
            if read_byte_token(earlier) is None:
                key = "\ud800" + token
            else:
                result["\ud800" + earlier] = result.pop(key)
        result[key] = text, token, number
    return result


def stand_in(vocabulary: VocabularyDifference, *, same: bool) -> tuple[StandIn, str]:
    """Returns whether B works with the weights of a model that was trained with A, and why."""
    if same:
        return "yes", "B can replace A: the two files are equivalent."
    in_a = (*vocabulary.shared, *vocabulary.other_id, *vocabulary.only_a)
    taken = {entry.id_a or 0 for entry in in_a}
    reused = sum(entry.id_b in taken for entry in vocabulary.only_b)
    faults = {
        "another ID in B": len(vocabulary.other_id),
        "an ID in B that means something else in A": reused,
    }
    if parts := [f"{count(n, 'token has', 'tokens have')} {how}" for how, n in faults.items() if n]:
        return "no", f"B cannot replace A with the same weights: {', and '.join(parts)}."
    if vocabulary.only_b:
        tokens = count(len(vocabulary.only_b), "token")
        highest = max(entry.id_b or 0 for entry in vocabulary.only_b)
        grows = highest > max(taken, default=-1)
        rows = f" The embedding needs at least {highest + 1:,} rows." if grows else ""
        return "new_ids", (
            f"B keeps A's IDs, but adds {tokens} that A's weights were not trained on.{rows}"
        )
    lacks = f" B lacks {count(len(vocabulary.only_a), 'token')} of A." if vocabulary.only_a else ""
    return "same_ids", (
        "B fits A's weights, since each of its tokens has the same ID in A. But the files differ "
        f"in other ways, so a text may still get other IDs.{lacks}"
    )
