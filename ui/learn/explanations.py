"""Says what a tokenizer did in a lesson that takes any tokenizer, from the engine's results."""

from tokenloupe.engine import Tokenizer, Trace
from tokenloupe.engine.text import read_bytes
from tokenloupe.engine.vocabulary import Entries
from tokenloupe.engine.wording import count
from tokenloupe.ui.learn.answers import ids

NUMBER = "12345"
BYTE_LETTERS = list(filter(read_bytes, map(chr, range(512))))  # one for each of the 256 bytes


def byte_handling(tokenizer: Tokenizer) -> str:
    pipeline = tokenizer.pipeline
    if pipeline.byte_level:
        known = sum(tokenizer.token_to_id(each) is not None for each in BYTE_LETTERS)
        has = "all 256 bytes" if known == 256 else f"only {known} of the 256 bytes"
        return f"This tokenizer is byte-level, and has {has}."
    if pipeline.model.component.has_byte_fallback:
        return "This tokenizer is not byte-level: it works on characters, with byte fallback."
    return "This tokenizer is not byte-level, and has no byte fallback."


def digit_handling(tokenizer: Tokenizer) -> str:
    trace = tokenizer.trace(NUMBER, add_special_tokens=False)
    if trace.encoding is None or _loses_text(trace):
        return f"This tokenizer cannot spell `{NUMBER}`."
    groups = {NUMBER[start:end] for start, end in trace.encoding.spans}
    if NUMBER in groups:
        return f"This tokenizer has one token for `{NUMBER}`."
    if all(len(group) <= 1 for group in groups):
        return f"This tokenizer gives each digit of `{NUMBER}` its own token."
    return f"This tokenizer cuts `{NUMBER}` into groups of digits."


def emoji_cost(tokenizer: Tokenizer, trace: Trace) -> str:
    """Explains the tokens of one character of four bytes."""
    tokens, kinds = (trace.encoding.tokens, trace.encoding.kinds) if trace.encoding else ([], [])
    spaces = sum(Entries(tokenizer).text_of(token) == " " for token in tokens)
    own = len(tokens) - spaces
    if not own:
        reason = "This tokenizer drops it."
    elif "unknown" in kinds:
        reason = f"This tokenizer cannot spell it, and gives {count(own, 'unknown token')}."
    elif "byte" in kinds:
        reason = "This tokenizer has no entry for it, so it falls back to a token for each byte."
    elif own == 1:
        reason = "This tokenizer has one entry for all of it."
    else:
        reason = f"This tokenizer joins {'none' if own == 4 else 'some'} of them."
    more = " The space that it puts before the text takes one more token." if spaces else ""
    return f"It is four bytes. {reason}{more}"


def leading_space(_: Tokenizer, bare: Trace, spaced: Trace) -> str:
    if list(bare.pre_tokens) == list(spaced.pre_tokens):
        return "Before its model runs, this tokenizer drops the space, or adds a missing one."
    if ids(bare) == ids(spaced):
        return "The space reaches the model, but no token records it."
    if ids(spaced)[1:] == ids(bare):
        return "Here the space takes a token of its own, and the word's tokens stay as they are."
    return "Here the space is part of a token, so to a language model these are different words."


def language_cost(tokenizer: Tokenizer, english: Trace, russian: Trace) -> str:
    costs = f"English takes {count(len(ids(english)), 'token')}, and Russian {len(ids(russian))}."
    if _loses_text(russian):
        return f"{costs} That understates it: this tokenizer loses some of the Russian."
    if tokenizer.pipeline.byte_level or (russian.encoding and "byte" in russian.encoding.kinds):
        return f"{costs} This tokenizer spells in bytes here, and a Russian letter is two."
    return f"{costs} No bytes are needed here, so only the vocabulary's entries decide."


def _loses_text(trace: Trace) -> bool:
    return bool(trace.fates.count("unknown") or trace.fates.count("dropped"))
