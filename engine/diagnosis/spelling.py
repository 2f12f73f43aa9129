"""Whether the model is given words in the form in which its vocabulary has them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, put
from tokenloupe.engine.diagnosis.fit import PRE_TOKENIZER, space_marker
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.stages.models import BPE, WordLevel, WordPiece
from tokenloupe.engine.text.visible_text import quoted

AFFIX = Code("affix-mismatch", "warning", "The model marks word parts otherwise than its entries.")
CASE = Code("case-mismatch", "warning", "Lowercasing does not fit the vocabulary.")

FEWEST_WORDS = 100  # with fewer, a vocabulary says nothing about its case
MAX_WORDS = 20_000


def affixes(subject: Subject) -> Iterator[Finding]:
    if isinstance(subject.model, BPE | WordPiece):
        marked = sum(entry.startswith("##") and entry[2:].isalnum() for entry in subject.ids)
        yield from _affix(subject, "continuing_subword_prefix", subject.prefix, "##", marked)
    if isinstance(subject.model, BPE):
        marked = sum(entry.endswith("</w>") for entry in subject.ids)
        yield from _affix(subject, "end_of_word_suffix", subject.suffix, "</w>", marked)


def _affix(subject: Subject, key: str, given: str, usual: str, marked: int) -> Iterator[Finding]:
    pointer, fix = f"/model/{key}", None
    if given != usual and marked >= max(2, len(subject.ids) // 50):
        message = (
            f"The {marked:,} entries with {quoted(usual)} are never used, so words are lost or cut "
            f"badly. The model's {key} is {quoted(given) if given else 'empty'}."
        )
        # A BPE's merges are read by its prefix, so they may not load under another.
        if isinstance(subject.model, WordPiece):
            fix = Fix(f"Set it to {quoted(usual)}.", [put(pointer, usual)], True)
    elif given and isinstance(subject.model, BPE) and not any(given in e for e in subject.ids):
        message = (
            f"Letters are lost from most words. The model looks them up with its {key}, "
            f"{quoted(given)}, and no entry has that."
        )
    else:
        return
    yield AFFIX.at(pointer, message, subject.words[0] + subject.words[1], fix)


def uncut_words(subject: Subject) -> Iterator[Finding]:
    """These two models take each pre-token for one word."""
    if not isinstance(subject.model, WordPiece | WordLevel) or space_marker(subject):
        return
    trace = subject.unlimited.trace(subject.sentence)
    knows_each = not any(subject.unlimited.trace(word).fates.losses for word in subject.words)
    if knows_each and list(trace.pre_tokens) == [subject.sentence] and trace.fates.count("unknown"):
        message = (
            "A whole text becomes one unknown token, though the vocabulary has its words. Nothing "
            "cuts it at spaces before the model."
        )
        fix = Fix("Cut at whitespace.", [put("/pre_tokenizer", {"type": "Whitespace"})], True)
        is_absent = subject.value("/pre_tokenizer") is None
        yield PRE_TOKENIZER.at(
            "/pre_tokenizer", message, subject.sentence, fix if is_absent else None
        )


def case(subject: Subject) -> Iterator[Finding]:
    texts = (subject.text_of(entry) or "" for entry in islice(subject.ids, MAX_WORDS))
    words = [word for word in map(str.strip, texts) if len(word) > 1 and word.isalpha()]
    capitalized = [word for word in words if word != word.lower()]
    if len(words) < FEWEST_WORDS:
        return
    trace = subject.unlimited.trace("A")
    step = next((s for s in trace.steps if "a" in "".join(p.text for p in s.output)), None)
    if step and step.stage == "normalizer" and len(capitalized) > len(words) / 20:
        message = (
            f"Entries such as {quoted(capitalized[0])} are never produced. The vocabulary was "
            f"learned on text with capitals, but {step.type} makes them small."
        )
        yield CASE.at(step.pointer, message, capitalized[0])
    elif not capitalized and trace.fates.losses and subject.ids_of("a") != subject.ids_of("A"):
        word = next((word for word in words if word.capitalize() != word), None)
        if word is not None:
            message = (
                f"Capitals are lost, as in {quoted(word.capitalize())}, though {quoted(word)} is "
                "known. The vocabulary was learned on lowercase text, but nothing lowercases."
            )
            yield CASE.at("/normalizer", message, word.capitalize())
