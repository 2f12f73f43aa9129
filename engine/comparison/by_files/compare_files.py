"""Compares two tokenizers' files, ignoring differences in notation that have no effect."""

from collections.abc import Iterator

from tokenloupe.engine.comparison.by_files.differences import Located, changed_value
from tokenloupe.engine.comparison.by_files.file_match import match_files
from tokenloupe.engine.comparison.by_files.merges import MergeMatch, match_merges
from tokenloupe.engine.comparison.by_files.token_matching import match_vocabularies, stand_in
from tokenloupe.engine.comparison.records import ConfigComparison, Difference
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.schema.document import Json, child
from tokenloupe.engine.text.visible_text import printable
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.wording import count

# These only record where a file came from.
_PROVENANCE = ("name_or_path", "_name_or_path", "special_tokens_map_file", "tokenizer_file")


def compare_configs(
    a: Tokenizer, b: Tokenizer, config_a: Json = None, config_b: Json = None
) -> Job[ConfigComparison]:
    """Compares the files. `config_a` and `config_b` are the parsed tokenizer_config.json."""
    yield Progress("Matching the settings", 0, 1)
    files = match_files(a, b)
    related = files.entries.are_related
    vocabulary = yield from match_vocabularies(a, b, related)
    if vocabulary.respelled and files.both_have_merges:
        matched = (*vocabulary.shared, *vocabulary.other_id)
        in_a = {entry.token_b or "": entry.token_a or "" for entry in matched}
        merges: MergeMatch | None = yield from match_merges(files.a, files.b, in_a)
    else:
        merges = yield from files.match_merges_once()
    differences = files.differences_with(merges).values()
    settings = tuple(each for each in differences if each.stage != "added_tokens")
    added = tuple(files.added.differences.values())
    in_config = None
    if config_a is not None and config_b is not None:
        in_config = tuple(_keys(Located("", config_a), Located("", config_b)))
    verdict, sentence = stand_in(vocabulary, same=not differences)
    if in_config and verdict == "yes":
        sentence = "B can replace A as far as tokenizer.json goes: those files are equivalent."
    return ConfigComparison(
        same=not differences and not in_config,
        summary=_summary(len(differences), in_config),
        settings=settings,
        added_tokens=added,
        tokenizer_config=in_config,
        vocabulary=vocabulary,
        merges=merges.rows if merges else None,
        related=related,
        stand_in=verdict,
        stand_in_summary=sentence,
    )


def _summary(differences: int, in_config: tuple[Difference, ...] | None) -> str:
    main = count(differences, "difference") if differences else "No differences"
    if in_config is None:
        return f"{main}. Only tokenizer.json was compared."
    other = count(len(in_config), "difference") if in_config else "none"
    return f"{main} in tokenizer.json, and {other} in tokenizer_config.json."


def _keys(a: Located, b: Located) -> Iterator[Difference]:
    """Yields the differences in tokenizer_config.json. Only null equals an absent key."""
    if not (isinstance(a.value, dict) and isinstance(b.value, dict)):
        if _plain(a.value) != _plain(b.value):
            yield changed_value(None, printable(a.pointer[1:]) or "The file", a, b)
        return
    for key in a.value | b.value:
        pointer = child(a.pointer, key)
        ours, theirs = (Located(pointer, s.value[key]) if key in s.value else None for s in (a, b))
        if pointer[1:] in _PROVENANCE or key == "__type":
            continue
        if ours and theirs:
            yield from _keys(ours, theirs)
        elif any(each and each.value is not None for each in (ours, theirs)):
            yield changed_value(None, printable(pointer[1:]), ours, theirs)


def _plain(value: Json) -> Json:
    """Returns a special token's string, whether or not it is wrapped in an object."""
    return value.get("content", value) if isinstance(value, dict) else value
