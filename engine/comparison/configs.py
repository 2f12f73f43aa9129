"""Two files by meaning, whatever the text."""

from __future__ import annotations

from collections.abc import Iterator

from tokenloupe.engine.comparison.describing import Stated, changed_value
from tokenloupe.engine.comparison.matching import match_vocabularies, stand_in
from tokenloupe.engine.comparison.merges import Merges, match_merges
from tokenloupe.engine.comparison.pairing import pairing_of
from tokenloupe.engine.comparison.records import ConfigComparison, Difference
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.schema.document import Json, child
from tokenloupe.engine.text.visible_text import printable
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.wording import count

# These say where a file was saved, and by what.
_PROVENANCE = ("name_or_path", "_name_or_path", "special_tokens_map_file", "tokenizer_file")


def compare_configs(
    a: Tokenizer, b: Tokenizer, config_a: Json = None, config_b: Json = None
) -> Job[ConfigComparison]:
    """`config_a` and `config_b` are each side's tokenizer_config.json, parsed, if it has one."""
    yield Progress("Matching the settings", 0, 1)
    pairing = pairing_of(a, b)
    related = pairing.entries.are_related
    vocabulary = yield from match_vocabularies(a, b, related)
    if vocabulary.respelled and pairing.both_bpe:
        matched = (*vocabulary.shared, *vocabulary.other_id)
        in_a = {entry.token_b or "": entry.token_a or "" for entry in matched}
        merges: Merges | None = yield from match_merges(pairing.a, pairing.b, in_a)
    else:
        merges = yield from pairing.matching_merges()
    differences = pairing.differences_with(merges).values()
    settings = tuple(each for each in differences if each.stage != "added_tokens")
    added = tuple(pairing.added.differences.values())
    beside = None
    if config_a is not None and config_b is not None:
        beside = tuple(_keys(Stated("", config_a), Stated("", config_b)))
    verdict, sentence = stand_in(vocabulary, same=not differences)
    if beside and verdict == "yes":
        sentence = "B can stand in for A as far as tokenizer.json goes: the two mean the same."
    return ConfigComparison(
        same=not differences and not beside,
        summary=_summary(len(differences), beside),
        settings=settings,
        added_tokens=added,
        tokenizer_config=beside,
        vocabulary=vocabulary,
        merges=merges.rows if merges else None,
        related=related,
        stand_in=verdict,
        stand_in_summary=sentence,
    )


def _summary(differences: int, beside: tuple[Difference, ...] | None) -> str:
    def counted(number: int) -> str:
        return count(number, "difference") if number else "no difference"

    if beside is None:
        return f"By meaning, {counted(differences)}. Only tokenizer.json was compared."
    return (
        f"By meaning, {counted(differences)} in tokenizer.json, and {counted(len(beside))} in "
        "tokenizer_config.json."
    )


def _keys(a: Stated, b: Stated) -> Iterator[Difference]:
    """Its defaults depend on the model's class, so only null counts the same as an absent key."""
    if not (isinstance(a.value, dict) and isinstance(b.value, dict)):
        if _plain(a.value) != _plain(b.value):
            yield changed_value(None, printable(a.pointer[1:]) or "The file", a, b)
        return
    for key in a.value | b.value:
        pointer = child(a.pointer, key)
        ours, theirs = (Stated(pointer, s.value[key]) if key in s.value else None for s in (a, b))
        if pointer[1:] in _PROVENANCE or key == "__type":
            continue
        if ours and theirs:
            yield from _keys(ours, theirs)
        elif any(each and each.value is not None for each in (ours, theirs)):
            yield changed_value(None, printable(pointer[1:]), ours, theirs)


def _plain(value: Json) -> Json:
    """A special token is written as a string, or as an object round that string."""
    return value.get("content", value) if isinstance(value, dict) else value
