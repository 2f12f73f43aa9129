"""Checks that affixes, word splits and case match the vocabulary."""

import re
from itertools import islice

from tokenloupe.engine.diagnosis.context import EDGE, Context
from tokenloupe.engine.diagnosis.finding import Fix, put
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.rules.space_markers import PRE_TOKENIZER, space_marker
from tokenloupe.engine.text.visible_text import quoted

AFFIX = Code("affix-mismatch", "warning", "The model's prefix or suffix is not its entries'.")
CASE = Code("case-mismatch", "warning", "Lowercasing does not match the vocabulary.")

AFFIX_FIELDS = "/model/continuing_subword_prefix", "/model/end_of_word_suffix"
MIN_WORDS = 100  # with fewer, a vocabulary says nothing about its case
MAX_WORDS = 20_000
_CONTINUATION = re.compile(f"{EDGE}##([^{EDGE}]*)")


@check(70, rerun_for=("/model/vocab", *AFFIX_FIELDS))
def affixes(context: Context) -> Findings:
    for key, given in context.model.affixes.items():
        entries = context.joined_entries
        if key == "continuing_subword_prefix":
            usual, marked = "##", sum(map(str.isalnum, _CONTINUATION.findall(entries)))
        else:
            usual, marked = "</w>", entries.count(f"</w>{EDGE}")
        pointer, fix = f"/model/{key}", None
        if given != usual and marked >= max(2, len(context.ids) // 50):
            message = (
                f"The {marked:,} entries with {quoted(usual)} are never used, so words are lost or "
                f"split badly. The model's {key} is {quoted(given) if given else 'empty'}."
            )
            # A BPE's merges are read by its prefix, so they may not load under another.
            if not context.model.merge_table:
                fix = Fix(f"Set it to {quoted(usual)}.", [put(pointer, usual)], True)
        elif given and context.model.merge_table and given not in entries:
            message = f"Most words lose characters: the {key}, {quoted(given)}, is in no entry."
        else:
            continue
        yield AFFIX.at(pointer, message, context.words[0] + context.words[1], fix)


@check(70)
def unsplit_words(context: Context) -> Findings:
    if not context.model.expects_words or space_marker(context):
        return
    trace, pointer = context.trace(context.sentence), "/pre_tokenizer"
    knows_each = not any(context.trace(word).fates.losses for word in context.words)
    if knows_each and list(trace.pre_tokens) == [context.sentence] and trace.fates.count("unknown"):
        message = "A whole text becomes one unknown token, because nothing splits it on spaces."
        fix = Fix("Split on whitespace.", [put(pointer, {"type": "Whitespace"})], True)
        can_fix = context.value(pointer) is None
        yield PRE_TOKENIZER.at(pointer, message, context.sentence, fix if can_fix else None)


@check(70)
def case(context: Context) -> Findings:
    trace = context.trace("A")
    step = next((s for s in trace.steps if "a" in "".join(p.text for p in s.output)), None)
    lowercases = step is not None and step.stage == "normalizer"
    if not lowercases and not trace.fates.losses:
        return
    texts = (context.text_of(entry) or "" for entry in islice(context.ids, MAX_WORDS))
    words = [word for word in map(str.strip, texts) if len(word) > 1 and word.isalpha()]
    capitalized = [word for word in words if word != word.lower()]
    if len(words) < MIN_WORDS:
        return
    if step and lowercases and len(capitalized) > len(words) / 20:
        message = (
            f"Entries such as {quoted(capitalized[0])} are never produced. The vocabulary is "
            f"cased, but {step.type} lowercases the text."
        )
        yield CASE.at(step.pointer, message, capitalized[0])
    elif not capitalized and trace.fates.losses and context.ids_of("a") != context.ids_of("A"):
        word = next((word for word in words if word.capitalize() != word), None)
        if word is not None:
            message = (
                f"Capitals are lost, as in {quoted(word.capitalize())}, although {quoted(word)} is "
                "known. The vocabulary is uncased, but nothing lowercases the text."
            )
            yield CASE.at("/normalizer", message, word.capitalize())
