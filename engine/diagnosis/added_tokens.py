"""Added tokens: their IDs, and where they do and do not match."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, remove, swap
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more, by_number

WRONG_ID = Code("added-token-id", "error", "An added token gets another ID than the file gives it.")
SPLITS_WORDS = Code("added-token-splits-words", "warning", "An added token matches inside words.")
MISSED = Code("added-token-missed", "warning", "Normalization keeps an added token from matching.")
REPEATED = Code("added-token-repeated", "warning", "An added token is empty, or listed twice.")
AMBIGUOUS = Code("added-tokens-alike", "warning", "Two added tokens normalize to the same text.")

MAX_SEARCHED = 500  # each search reads the whole vocabulary


def wrong_ids(subject: Subject) -> Iterator[Finding]:
    given = subject.pipeline.added.ids
    wrong = {
        f"/added_tokens/{index}/id": entry
        for index, entry in enumerate(subject.added)
        if entry["content"] and entry["id"] != given[entry["content"]]
    }
    if not wrong:
        return
    first = next(iter(wrong.values()))
    cause = (
        "An added token that is in the vocabulary takes the ID that it has there."
        if first["content"] in subject.ids
        else "The library ignores that field, and counts on from the vocabulary's size."
    )
    message = (
        f"{quoted(first['content'])} is encoded as {given[first['content']]:,}, though the file "
        f"gives it the ID {int(first['id']):,}. {cause}{and_more(wrong, 'token')}"
    )
    patch = [swap(pointer, given[entry["content"]]) for pointer, entry in wrong.items()]
    fix = Fix(f"Write the {by_number(wrong, 'ID that it gets', 'IDs that they get')}.", patch)
    yield WRONG_ID.at(wrong, message, first["content"], fix)


def inside_words(subject: Subject) -> Iterator[Finding]:
    tokens = subject.pipeline.added.tokens
    wordlike = {
        n: t.content for n, t in tokens.items() if t.content.isalpha() and not t.single_word
    }
    # Scripts that are written without spaces have no words to split, and single_word would harm.
    spaced = [(n, content) for n, content in wordlike.items() if max(content) < "\u0e00"]
    entries = "\n".join(subject.ids) if spaced else ""
    victims = {}
    for token_id, content in spaced[:MAX_SEARCHED]:
        for match in re.finditer(re.escape(content), entries):
            start, end = entries.rfind("\n", 0, match.start()) + 1, entries.find("\n", match.end())
            word = (subject.text_of(entries[start : None if end < 0 else end]) or "").strip()
            if word != content and word.isalpha() and token_id in subject.ids_of(word):
                victims[f"{subject.added_pointer(token_id)}/single_word"] = content, word
                break
    if victims:
        content, word = next(iter(victims.values()))
        message = (
            f"The word {quoted(word)} is broken up, though the vocabulary has it. The added token "
            f"{quoted(content)} is cut out before the model runs, even from inside a word."
        ) + and_more(victims, "token")
        fix = Fix("Switch single_word on.", [swap(pointer, True) for pointer in victims], True)
        yield SPLITS_WORDS.at(victims, message, word, fix)


def missed(subject: Subject) -> Iterator[Finding]:
    added, misses = subject.pipeline.added, {}
    alike = _by_spelling(subject)
    for token_id, token in added.tokens.items():
        spelling = added.spellings[token_id]
        if token.normalized and spelling != token.content and len(alike[spelling]) == 1:
            text = subject.words[0] + " " * token.single_word + token.content
            if token_id not in subject.ids_of(text):
                misses[f"{subject.added_pointer(token_id)}/normalized"] = (
                    token.content,
                    spelling,
                    text,
                )
    if misses:
        content, spelling, text = next(iter(misses.values()))
        message = (
            f"The added token {quoted(content)} is not found in {quoted(text)}. It is marked as "
            f"normalized, so it is normalized too, and the search is for {quoted(spelling)}."
        ) + and_more(misses, "token")
        fix = Fix("Switch normalized off.", [swap(pointer, False) for pointer in misses], True)
        yield MISSED.at(misses, message, text, fix)


def repeats(subject: Subject) -> Iterator[Finding]:
    last = {entry["content"]: index for index, entry in enumerate(subject.added)}
    idle = {
        f"/added_tokens/{index}": entry["content"]
        for index, entry in enumerate(subject.added)
        if not entry["content"] or last[entry["content"]] != index
    }
    if idle:
        content = next(iter(idle.values()))
        cause = (
            f"{quoted(content)} is listed again, and the last flags count"
            if content
            else "it is empty"
        )
        message = f"An entry of added_tokens is passed over: {cause}.{and_more(idle, 'token')}"
        # Its place in the list decides its ID, so only one that the model numbers is safe to drop.
        is_safe = all(not content or content in subject.ids for content in idle.values())
        fix = Fix(f"Remove {by_number(idle, 'it', 'them')}.", [*map(remove, reversed(idle))])
        yield REPEATED.at(idle, message, fix=fix if is_safe else None)
    groups = [group for group in _by_spelling(subject).values() if len(group) > 1]
    if groups:
        first, second = (subject.pipeline.added.tokens[n].content for n in groups[0][:2])
        outcome = (
            "a different one from load to load" if subject.is_layout_1 else "that with the lower ID"
        )
        message = (
            f"Only one of {quoted(first)} and {quoted(second)} is ever produced, {outcome}: they "
            f"are the same once normalized.{and_more(groups, 'group')}"
        )
        pointers = [f"{subject.added_pointer(n)}/normalized" for group in groups for n in group]
        fix = Fix("Switch normalized off.", [swap(pointer, False) for pointer in pointers], True)
        yield AMBIGUOUS.at(pointers, message, second, fix)


def _by_spelling(subject: Subject) -> dict[str, list[int]]:
    added, groups = subject.pipeline.added, defaultdict(list)
    for token_id, token in added.tokens.items():
        if token.normalized:
            groups[added.spellings[token_id]].append(token_id)
    return groups
