"""Compares the files beside two tokenizers, by what they say and not by where they say it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import unified_diff
from itertools import islice
from typing import NamedTuple

from tokenloupe.engine.chat import compare_templates
from tokenloupe.engine.comparison.by_files.differences import Located, changed_value, difference
from tokenloupe.engine.comparison.records import Difference
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import (
    ADDED_TOKENS_NAME,
    CONFIG_NAME,
    GENERATION_CONFIG_NAME,
    MODEL_CONFIG_NAME,
    PROCESSOR_TEMPLATE_NAME,
    SPECIAL_TOKENS_NAME,
    TOKENIZER_NAME,
    VOCABULARY_NAMES,
    ChatTemplate,
    ModelFolder,
)
from tokenloupe.engine.schema.document import Json, child
from tokenloupe.engine.text.visible_text import printable, quoted

# These only record how a file was loaded or saved.
_PROVENANCE = re.compile(
    r"_?name_or_path|.*_file|is_local|local_files_only|backend|transformers_version|_commit_hash"
)
_ABOUT_TOKENS = re.compile(r"model_type|vocab_size|.*_token_(ids?|index)|.*suppress_tokens|stop_.*")
_LISTED = "added_tokens_decoder"
_LONG_LINE = 120


class OtherFiles(NamedTuple):
    tokenizer_config: tuple[Difference, ...] | None = None  # None unless both sides have it
    differences: tuple[Difference, ...] = ()  # in the rest, and in chat templates
    compared: tuple[str, ...] = ()
    not_compared: tuple[str, ...] = ()


def compare_other_files(a: ModelFolder, b: ModelFolder) -> OtherFiles:
    """A config or vocabulary file that only one side has is named, and is not a difference."""
    in_a, in_b = ({*each.file_names} - {TOKENIZER_NAME} for each in (a, b))
    compared, found, in_config = in_a & in_b, list[Difference](), None
    if CONFIG_NAME in compared or SPECIAL_TOKENS_NAME in compared:
        settings = list(_tokenizer_settings(a, b))
        if CONFIG_NAME in compared:
            in_config = tuple(each for each in settings if each.file == CONFIG_NAME)
        found += [each for each in settings if each.file != CONFIG_NAME]
        found += _in_file(ADDED_TOKENS_NAME, _further_tokens(a), _further_tokens(b))
        compared |= (in_a | in_b) & {SPECIAL_TOKENS_NAME, ADDED_TOKENS_NAME}
    elif ADDED_TOKENS_NAME in compared:
        found += _in_file(ADDED_TOKENS_NAME, _further_tokens(a), _further_tokens(b))
    for file in (MODEL_CONFIG_NAME, GENERATION_CONFIG_NAME):
        if file in compared:
            found += _in_file(file, _about_tokens(a.json(file)), _about_tokens(b.json(file)))
    for file in VOCABULARY_NAMES:
        if file in compared and not _is_same_vocabulary(a, b, file):
            found.append(_whole_file(file, f"{file} differs."))
    # An unreadable config may hold a template.
    if all(
        _has_others(f) and (f.chat_templates or CONFIG_NAME not in f.unreadable) for f in (a, b)
    ):
        found += _templates(a, b)
        compared |= {each.file for f in (a, b) for each in f.stored_chat_templates} - {CONFIG_NAME}
    if _has_others(a) and _has_others(b):
        found += _unreadable(a, b)
    unreadable = {*a.unreadable, *b.unreadable}
    rest = (in_a | in_b) - compared | unreadable
    return OtherFiles(in_config, (*found,), (*sorted(compared - unreadable),), (*sorted(rest),))


def _has_others(folder: ModelFolder) -> bool:
    return bool(set(folder.file_names) - {TOKENIZER_NAME} or folder.unreadable)


def _unreadable(a: ModelFolder, b: ModelFolder) -> Iterator[Difference]:
    for side, folder, other in (("A", a, b), ("B", b, a)):
        for file, reason in folder.unreadable.items():
            if file != CONFIG_NAME and file not in other.unreadable:
                yield _whole_file(file, f"{printable(file)} of {side} cannot be read. {reason}")


def _whole_file(file: str, summary: str) -> Difference:
    return Difference(None, "changed", "", "", None, None, summary, file=file)


def _is_same_vocabulary(a: ModelFolder, b: ModelFolder, file: str) -> bool:
    ours, theirs = (each.files.contents[file] for each in (a, b))
    if file.endswith(".txt"):
        ours, theirs = (re.sub(rb"\A#version.*\n", b"", each) for each in (ours, theirs))
        return ours.splitlines() == theirs.splitlines()
    if ours != theirs and file.endswith(".json"):
        with suppress(TokenizerError):
            return a.json(file) == b.json(file)
    return ours == theirs


def _json(folder: ModelFolder, file: str) -> dict[str, Json]:
    return (folder.json(file) if file in folder.file_names else None) or {}


def _tokenizer_settings(a: ModelFolder, b: ModelFolder) -> Iterator[Difference]:
    """special_tokens_map.json overrides a config that has no `added_tokens_decoder`."""
    configs = [_json(each, CONFIG_NAME) for each in (a, b)]
    maps = [
        {} if _LISTED in config else _json(folder, SPECIAL_TOKENS_NAME)
        for folder, config in zip((a, b), configs, strict=True)
    ]
    skipped = {"chat_template"}
    if all(map(_lists_only_own_tokens, (a, b))):
        skipped.add(_LISTED)
    sides = [config | roles for config, roles in zip(configs, maps, strict=True)]
    for key in sides[0] | sides[1]:
        if key in skipped or _PROVENANCE.fullmatch(key):
            continue
        ours, theirs = ({key: each[key]} if key in each else {} for each in sides)
        is_in_map = key in maps[0] | maps[1] and configs[0].get(key) == configs[1].get(key)
        yield from _in_file(SPECIAL_TOKENS_NAME if is_in_map else CONFIG_NAME, ours, theirs)


def _lists_only_own_tokens(folder: ModelFolder) -> bool:
    """Tells whether `added_tokens_decoder` is absent, or merely repeats tokenizer.json."""
    listed = _json(folder, CONFIG_NAME).get(_LISTED)
    own = {
        str(each["id"]): {key: value for key, value in each.items() if key != "id"}
        for each in (folder.document.get("added_tokens", []) if folder.loaded else [])
    }
    return listed is None or listed == own


def _further_tokens(folder: ModelFolder) -> dict[str, Json]:
    known = folder.loaded.pipeline.added.ids if folder.loaded else {}
    return {t: n for t, n in _json(folder, ADDED_TOKENS_NAME).items() if known.get(t) != n}


def _about_tokens(config: Json) -> dict[str, Json]:
    """Keeps the keys of a model's config that concern tokens. An ID equals a list of that one."""
    kept = {
        key: value[0] if isinstance(value, list) and len(value) == 1 else value
        for key, value in config.items()
        if _ABOUT_TOKENS.fullmatch(key)
    }
    if isinstance(inner := config.get("text_config"), dict):
        kept["text_config"] = _about_tokens(inner | {"text_config": None})
    return kept


def _in_file(file: str, a: Json, b: Json) -> list[Difference]:
    return [replace(each, file=file) for each in _keys(Located("", a), Located("", b))]


def _keys(a: Located, b: Located) -> Iterator[Difference]:
    """Yields the differences between two values. Null, [] and {} equal an absent key."""
    if not (isinstance(a.value, dict) and isinstance(b.value, dict)):
        if _plain(a.value) != _plain(b.value):
            yield changed_value(None, printable(a.pointer[1:]), a, b)
        return
    for key in a.value | b.value:
        pointer = child(a.pointer, key)
        ours, theirs = (Located(pointer, s.value[key]) if key in s.value else None for s in (a, b))
        if key == "__type":
            continue
        if ours and theirs:
            yield from _keys(ours, theirs)
        elif any(each and each.value not in (None, [], {}) for each in (ours, theirs)):
            yield changed_value(None, printable(pointer[1:]), ours, theirs)


def _plain(value: Json) -> Json:
    """Returns a special token's string, whether or not it is wrapped in an object."""
    return value.get("content", value) if isinstance(value, dict) else value


def _templates(a: ModelFolder, b: ModelFolder) -> Iterator[Difference]:
    """Compares the templates by name, and then those that only processors read."""
    used = [{t.name: t for t in f.stored_chat_templates} | f.chat_templates for f in (a, b)]
    pairs = [(used[0].get(name), used[1].get(name)) for name in used[0] | used[1]]
    spare = [
        [t for t in f.stored_chat_templates if t.file == PROCESSOR_TEMPLATE_NAME] for f in (a, b)
    ]
    pairs += [
        (ours, theirs) for ours in spare[0] for theirs in spare[1] if ours.name == theirs.name
    ]
    for ours, theirs in dict.fromkeys(pairs):
        if (shown := theirs or ours) is None or (ours and theirs and _text(ours) == _text(theirs)):
            continue
        name = "chat template" + ("" if shown.name == "default" else f" {quoted(shown.name)}")
        summary, diff = f"Only {'A' if ours else 'B'} has the {name}.", None
        if ours and theirs:
            rendered = compare_templates(a, b, (ours.source, theirs.source))
            if rendered.same:
                continue
            lines = unified_diff(_lines(ours), _lines(theirs), n=2, lineterm="")
            summary = f"The {name} differs. {rendered.summary}"
            diff = "\n".join(islice(lines, 2, None))
        in_a, in_b = (Located(t.pointer, t.source) if t else None for t in (ours, theirs))
        yield replace(difference(None, in_a, in_b, summary), file=(ours or shown).file, diff=diff)


def _text(template: ChatTemplate) -> str:
    """Jinja reads every line break as LF, and drops one at the end."""
    return re.sub("\r\n?", "\n", template.source).removesuffix("\n")


def _lines(template: ChatTemplate) -> list[str]:
    """Splits a template into lines. A long one is cut after each tag, and its parts end in ⋯."""
    lines = []
    for line in _text(template).split("\n"):
        *parts, last = re.split(r"(?<=%\})(?=.)", line) if len(line) > _LONG_LINE else [line]
        lines += [*(f"{each}⋯" for each in parts), last]
    return lines
