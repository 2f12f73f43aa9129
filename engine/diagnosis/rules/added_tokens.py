"""Checks added tokens: their IDs, and where they match."""

import re
from collections import defaultdict

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Fix, remove, swap
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more, one_or_many

WRONG_ID = Code("added-token-id", "error", "An added token's actual ID differs from the file's.")
SPLITS_WORDS = Code("added-token-splits-words", "warning", "An added token matches inside words.")
MISSED = Code("added-token-missed", "warning", "Normalization keeps an added token from matching.")
REPEATED = Code("added-token-repeated", "warning", "An added token is empty, or listed twice.")
AMBIGUOUS = Code("added-tokens-alike", "warning", "Two added tokens normalize to the same text.")

MAX_SEARCHED = 500  # each search reads the whole vocabulary


@check(40)
def wrong_ids(context: Context) -> Findings:
    given = context.added_ids
    wrong = {
        f"/added_tokens/{index}/id": entry
        for index, entry in enumerate(context.added)
        if entry["content"] and entry["id"] != given[entry["content"]]
    }
    if not wrong:
        return
    first = next(iter(wrong.values()))
    cause = (
        "An added token that is in the vocabulary takes the ID that it has there."
        if first["content"] in context.ids
        else "The library ignores that field, and numbers from the vocabulary's size."
    )
    message = (
        f"{quoted(first['content'])} is encoded as {given[first['content']]:,}, though the file "
        f"gives it the ID {int(first['id']):,}. {cause}{and_more(wrong, 'token')}"
    )
    patch = [swap(pointer, given[entry["content"]]) for pointer, entry in wrong.items()]
    fix = Fix(f"Write the {one_or_many(wrong, 'actual ID', 'actual IDs')}.", patch)
    yield WRONG_ID.at(
        wrong,
        message,
        first["content"],
        fix,
        affects=(entry["content"] for entry in wrong.values()),
    )


@check(40)
def inside_words(context: Context) -> Findings:
    tokens = context.pipeline.added.tokens.items()
    wordlike = {n: t.content for n, t in tokens if t.content.isalpha() and not t.single_word}
    # Scripts that are written without spaces have no words to split, and single_word would harm.
    spaced = [(n, content) for n, content in wordlike.items() if max(content) < "\u0e00"]
    entries = "\n".join(context.ids) if spaced else ""
    split_words = {}
    for token_id, content in spaced[:MAX_SEARCHED]:
        for match in re.finditer(re.escape(content), entries):
            start, end = entries.rfind("\n", 0, match.start()) + 1, entries.find("\n", match.end())
            word = (context.text_of(entries[start : None if end < 0 else end]) or "").strip()
            if word != content and word.isalpha() and token_id in context.ids_of(word):
                split_words[f"{context.added_pointer(token_id)}/single_word"] = content, word
                break
    if split_words:
        content, word = next(iter(split_words.values()))
        message = (
            f"The word {quoted(word)} is split, although it is in the vocabulary. The added token "
            f"{quoted(content)} is matched before the model runs, even inside a word."
        ) + and_more(split_words, "token")
        fix = Fix("Enable single_word.", [swap(pointer, True) for pointer in split_words], True)
        yield SPLITS_WORDS.at(
            split_words,
            message,
            word,
            fix,
            affects=(content for content, _ in split_words.values()),
        )


@check(40)
def missed(context: Context) -> Findings:
    added, misses = context.pipeline.added, {}
    alike = _by_spelling(context)
    for token_id, token in added.tokens.items():
        spelling = added.spellings[token_id]
        if token.normalized and spelling != token.content and len(alike[spelling]) == 1:
            text = (" " if token.single_word else "").join([context.words[0], token.content])
            if token_id not in context.ids_of(text):
                pointer = f"{context.added_pointer(token_id)}/normalized"
                misses[pointer] = token.content, spelling, text
    if misses:
        content, spelling, text = next(iter(misses.values()))
        message = (
            f"The added token {quoted(content)} does not match in {quoted(text)}. It is marked as "
            f"normalized, so the text is searched for its normalized form, {quoted(spelling)}."
        ) + and_more(misses, "token")
        fix = Fix("Disable normalized.", [swap(pointer, False) for pointer in misses], True)
        yield MISSED.at(
            misses, message, text, fix, affects=(content for content, _, _ in misses.values())
        )


@check(40)
def repeats(context: Context) -> Findings:
    last = {entry["content"]: index for index, entry in enumerate(context.added)}
    ignored = {
        f"/added_tokens/{index}": entry["content"]
        for index, entry in enumerate(context.added)
        if not entry["content"] or last[entry["content"]] != index
    }
    if ignored:
        content = next(iter(ignored.values()))
        cause = f"{quoted(content)} is repeated, and the last counts" if content else "it is empty"
        message = f"An entry of added_tokens is ignored: {cause}.{and_more(ignored, 'token')}"
        # List position decides IDs, so removal is safe only if the vocabulary has the token.
        is_safe = all(not content or content in context.ids for content in ignored.values())
        # In 0.23, a token is special if any of its entries says so.
        special = {each["content"] for each in context.added if each["content"] and each["special"]}
        kept = sorted(last[each] for each in special if not context.added[last[each]]["special"])
        patch = [swap(f"/added_tokens/{index}/special", True) for index in kept]
        patch = [*(patch if context.is_layout_1 else ()), *map(remove, reversed(ignored))]
        fix = Fix(f"Remove {one_or_many(ignored, 'it', 'them')}.", patch)
        yield REPEATED.at(ignored, message, fix=fix if is_safe else None)
    groups = [group for group in _by_spelling(context).values() if len(group) > 1]
    if groups:
        first, second = (context.pipeline.added.tokens[n].content for n in groups[0][:2])
        outcome = "which can vary between loads" if context.is_layout_1 else "the lower ID"
        message = (
            f"{quoted(first)} and {quoted(second)} are the same once normalized, so only one is "
            f"ever produced ({outcome}).{and_more(groups, 'group')}"
        )
        pointers = [f"{context.added_pointer(n)}/normalized" for group in groups for n in group]
        fix = Fix("Disable normalized.", [swap(pointer, False) for pointer in pointers], True)
        yield AMBIGUOUS.at(pointers, message, second, fix)


def _by_spelling(context: Context) -> dict[str, list[int]]:
    added, groups = context.pipeline.added, defaultdict(list)
    for token_id, token in added.tokens.items():
        if token.normalized:
            groups[added.spellings[token_id]].append(token_id)
    return groups
