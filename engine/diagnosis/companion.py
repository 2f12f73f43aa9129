"""Where tokenizer_config.json disagrees with the file. transformers then follows the former."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, Patch, put
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.schema.document import Json, found
from tokenloupe.engine.stages.added_tokens import FLAGS
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more

UNREADABLE = Code("config-unreadable", "warning", "tokenizer_config.json cannot be read.")
ADDED = Code("config-added-tokens", "warning", "tokenizer_config.json lists other added tokens.")
ROLES = Code(
    "config-special-tokens", "warning", "tokenizer_config.json names other special tokens."
)
OPTIONS = Code(
    "config-options",
    "warning",
    "tokenizer_config.json sets add_prefix_space or BERT's options otherwise.",
)

_ROLES = ["bos", "eos", "pad", "unk", "cls", "sep", "mask"]
_BERT = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}


class _Clash(NamedTuple):
    pointer: str
    words: str  # they follow "tokenizer_config.json"
    example: str | None
    patch: Patch | None = None


def disagreements(subject: Subject, folder: ModelFolder) -> Iterator[Finding]:
    try:
        if (config := folder.config) is None:
            return
    except TokenizerError as error:
        yield UNREADABLE.at("", f"tokenizer_config.json was not compared with this file. {error}")
        return
    for code, check in ((ADDED, _added_tokens), (ROLES, _roles), (OPTIONS, _options)):
        if clashes := list(check(subject, config)):
            message = (
                "transformers can give other results than are shown here, for it lets "
                f"tokenizer_config.json override this file. That {clashes[0].words}."
            ) + and_more(clashes, "setting")
            patch = [operation for each in clashes for operation in each.patch or ()]
            fix = Fix("Make this file agree with it.", patch, True)
            can_fix = all(each.patch for each in clashes)
            pointers = (each.pointer for each in clashes)
            yield code.at(pointers, message, clashes[0].example, fix if can_fix else None)


def _content(token: Json) -> str | None:
    """A token is given as a string, or as an object like those of added_tokens."""
    content = token.get("content") if isinstance(token, dict) else token
    return content if isinstance(content, str) and content else None


def _added_tokens(subject: Subject, config: Json) -> Iterator[_Clash]:
    listed, added = config.get("added_tokens_decoder"), subject.pipeline.added
    for number, entry in listed.items() if isinstance(listed, dict) else ():
        if (content := _content(entry)) is None:
            continue
        example, name = subject.words[0] + " " + content + " " + subject.words[1], quoted(content)
        if content not in added.ids:
            yield _Clash(
                "/added_tokens", f"lists the added token {name}, which is not here", example
            )
            continue
        pointer = subject.added_pointer(added.ids[content])
        if number != str(added.ids[content]):
            words = f"gives {name} the ID {found(number)}, but here it gets {added.ids[content]}"
            yield _Clash(f"{pointer}/id", words, example)
        for flag in FLAGS if isinstance(entry, dict) else ():
            at = f"{pointer}/{flag}"
            if isinstance(entry.get(flag), bool) and entry[flag] != subject.value(at):
                words = f"sets {flag} to {found(entry[flag])} for {name}"
                yield _Clash(at, words, example, [put(at, entry[flag])])


def _roles(subject: Subject, config: Json) -> Iterator[_Clash]:
    tokenizer = subject.tokenizer
    tokens = {role: _content(config.get(f"{role}_token")) for role in _ROLES}
    for role, token in tokens.items():
        if token and token not in subject.pipeline.added.ids:
            where = "is not an added token here" if token in subject.ids else "this file lacks"
            words = f"names {quoted(token)} as {role}_token, which {where}"
            yield _Clash("/added_tokens", words, subject.words[0] + token)
    for pad in subject.pipeline.padding:
        if (token := tokens["pad"]) and tokenizer.token_to_id(token) != pad.component.pad_id:
            words = f"pads with {quoted(token)}, and this file with the ID {pad.component.pad_id}"
            yield _Clash("/padding/pad_id", words, subject.words[0])
    encoding = subject.unlimited.trace(subject.words[0]).encoding
    if not encoding:
        return
    for role, end in (("bos", 0), ("eos", -1)):
        wanted, token = config.get(f"add_{role}_token"), tokens[role]
        is_inserted = encoding.kinds[end] == "special"
        is_there = is_inserted and encoding.ids[end] == tokenizer.token_to_id(token or "")
        if token and isinstance(wanted, bool) and wanted != is_there:
            words = (
                f"sets add_{role}_token to {found(wanted)}, but here {quoted(token)} is "
                f"{'not ' * wanted}put {'last' if end else 'first'}"
            )
            yield _Clash("/post_processor", words, subject.sentence)


def _options(subject: Subject, config: Json) -> Iterator[_Clash]:
    pipeline, wanted = subject.pipeline, config.get("add_prefix_space")
    adders = [*pipeline.normalizers, *pipeline.piece_normalizers, *pipeline.pre_tokenizers]
    kinds = ("ByteLevel", "Metaspace", "PrefixSpace", "Prepend", "byte_level")
    places = [each.label.pointer for each in adders if each.label.type in kinds]
    given = "".join(subject.unlimited.trace("a").pre_tokens)
    if isinstance(wanted, bool) and places and wanted != given.startswith(("Ġ", "▁", " ")):
        here = "no space is put first" if wanted else "a space is put first"
        words = f"sets add_prefix_space to {found(wanted)}, but here {here}"
        flag = f"{places[-1]}/add_prefix_space"
        if subject.value(f"{places[-1]}/type") == "ByteLevel" and subject.value(flag) is not None:
            yield _Clash(flag, words, subject.sentence, [put(flag, wanted)])
        else:
            yield _Clash(places[0], words, subject.sentence)
    for each in pipeline.normalizers:
        for key, field in _BERT.items() if each.label.type == "BertNormalizer" else ():
            pointer, value = f"{each.label.pointer}/{field}", config.get(key)
            actual = getattr(
                each.component, "strips_accents" if field == "strip_accents" else field
            )
            if isinstance(value, bool) and value != actual:
                yield _Clash(
                    pointer, f"sets {key} to {found(value)}", "Déjà vu 中文", [put(pointer, value)]
                )
