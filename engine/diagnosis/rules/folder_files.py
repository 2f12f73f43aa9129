"""Finds files that cannot be read, and vocabulary files that disagree with tokenizer.json."""

from collections.abc import Iterator, Mapping

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.folder_settings import settings
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.files import decode_file
from tokenloupe.engine.folder import ADDED_TOKENS_NAME, CONFIG_NAME, ModelFolder
from tokenloupe.engine.schema.document import Json, brief_json, child
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import count

CONFIG_UNREADABLE = Code("config-unreadable", "warning", "tokenizer_config.json cannot be read.")
UNREADABLE = Code("folder-file-unreadable", "warning", "Another file of the folder cannot be read.")
VOCABULARIES = Code("vocabularies-differ", "warning", "Two files hold different vocabularies.")


@check(89, "folder")
def unreadable_files(folder: ModelFolder) -> Findings:
    for file, reason in folder.unreadable.items():
        code = CONFIG_UNREADABLE if file == CONFIG_NAME else UNREADABLE
        yield code.at("", f"{file} could not be read, so it was not checked. {reason}", file=file)


@check(92, rerun_for=("/model/vocab", "/model/merges", "/added_tokens"))
def vocabulary_files(context: Context) -> Findings:
    for file, compare in _COMPARISONS.items():
        if file not in context.folder.file_names:
            continue
        try:
            differences = list(compare(context, file))
        except TokenizerError as error:
            message = f"{file} could not be read, so it was not checked. {error}"
            yield UNREADABLE.at("", message, file=file)
            continue
        if differences:
            pointer, text = differences[0]
            more = len(differences) - 1
            message = f"A program that reads {file} gets another tokenizer: {text}." + (
                f" The files have {count(more, 'more difference')}." if more else ""
            )
            yield VOCABULARIES.at(pointer, message, file=file)


_Differences = Iterator[tuple[str, str]]  # a pointer, and what differs there


def _lines(context: Context, file: str) -> list[str]:
    text = decode_file(context.folder.files.contents[file], "UTF-8")[0]
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def _other_ids(context: Context, ids: Mapping[str, Json], file: str) -> _Differences:
    for token, number in ids.items():
        if (own := context.added_ids.get(token, context.ids.get(token))) != number:
            there = "is not in tokenizer.json" if own is None else f"{own} in tokenizer.json"
            pointer = child("", token) if file.endswith(".json") else ""
            yield pointer, f"{quoted(token)} has the ID {brief_json(number)} there, and {there}"


def _vocabulary(context: Context, file: str) -> _Differences:
    ids = context.folder.json(file) if file.endswith(".json") else None
    if ids is None:
        ids = {token: number for number, token in enumerate(_lines(context, file))}
    yield from _other_ids(context, ids, file)
    for token in context.ids:
        if token not in ids and token not in context.added_ids:
            yield "", f"it lacks {quoted(token)}, which tokenizer.json has"


def _added_tokens(context: Context, file: str) -> _Differences:
    return _other_ids(context, settings(context.folder, file), file)


def _merges(context: Context, file: str) -> _Differences:
    merges = context.value("/model/merges") or []
    own = [each if isinstance(each, str) else " ".join(each) for each in merges]
    lines = [line for line in _lines(context, file) if line and not line.startswith("#version")]
    for rank, (theirs, ours) in enumerate(zip(lines, own, strict=False), 1):
        if theirs != ours:
            yield "", f"merge {rank:,} is {quoted(theirs)}, and {quoted(ours)} in tokenizer.json"
            return  # every later rank may have moved
    if len(lines) != len(own):
        yield "", f"it has {count(len(lines), 'merge')}, and tokenizer.json has {len(own):,}"


_COMPARISONS = {
    "vocab.json": _vocabulary,
    "vocab.txt": _vocabulary,
    "merges.txt": _merges,
    ADDED_TOKENS_NAME: _added_tokens,
}
