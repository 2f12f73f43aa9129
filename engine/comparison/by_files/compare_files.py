"""Compares two tokenizers' files, ignoring differences in notation that have no effect."""

from collections import Counter
from collections.abc import Collection

from tokenloupe.engine.comparison.by_files.file_match import match_files
from tokenloupe.engine.comparison.by_files.merges import MergeMatch, match_merges
from tokenloupe.engine.comparison.by_files.other_files import OtherFiles, compare_other_files
from tokenloupe.engine.comparison.by_files.token_matching import match_vocabularies, stand_in
from tokenloupe.engine.comparison.records import ConfigComparison
from tokenloupe.engine.folder import TOKENIZER_NAME, ModelFolder
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.text.visible_text import printable
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.wording import count, join_and, one_or_many

MAX_FILES_NAMED = 8


def compare_configs(
    a: Tokenizer,
    b: Tokenizer,
    folder_a: ModelFolder | None = None,
    folder_b: ModelFolder | None = None,
) -> Job[ConfigComparison]:
    """Compares the tokenizers, and if their folders are given, the files beside them."""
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
    others = compare_other_files(folder_a, folder_b) if folder_a and folder_b else OtherFiles()
    elsewhere = Counter(
        each.file for each in (*(others.tokenizer_config or ()), *others.differences)
    )
    verdict, sentence = stand_in(vocabulary, same=not differences)
    if verdict == "yes" and elsewhere:
        verdict = "same_ids"
        sentence = (
            f"B fits A's weights, but is no drop-in replacement: the {TOKENIZER_NAME} files are "
            f"equivalent, and the folders differ in {_names(elsewhere)}."
        )
    elif verdict == "yes" and others.not_compared:
        sentence = "The files that could be compared are equivalent."
    elif verdict == "yes" and others.compared:
        sentence = "B can replace A: the two folders' tokenizer files are equivalent."
    return ConfigComparison(
        same=not differences and not elsewhere,
        summary=_summary(len(differences), elsewhere, others),
        settings=settings,
        added_tokens=added,
        tokenizer_config=others.tokenizer_config,
        vocabulary=vocabulary,
        merges=merges.rows if merges else None,
        related=related,
        stand_in=verdict,
        stand_in_summary=sentence,
        other_files=others.differences,
        files_compared=(TOKENIZER_NAME, *others.compared),
        files_not_compared=others.not_compared,
    )


def _names(files: Collection[str]) -> str:
    return printable(join_and(files, MAX_FILES_NAMED))


def _summary(differences: int, elsewhere: Counter[str], others: OtherFiles) -> str:
    main = count(differences, "difference") if differences else "No differences"
    summary = f"{main}. Only {TOKENIZER_NAME} was compared."
    if elsewhere or others.compared:
        parts = [f"{count(n, 'difference')} in {printable(file)}" for file, n in elsewhere.items()]
        if alike := [file for file in others.compared if file not in elsewhere]:
            parts.append(f"none in {_names(alike)}")
        summary = f"{', '.join([f'{main} in {TOKENIZER_NAME}', *parts[:-1]])}, and {parts[-1]}."
    if left := others.not_compared:
        verb = one_or_many(left, "is", "are")
        summary += f" {_names(left)} {verb} missing or unreadable on one side."
    return summary
