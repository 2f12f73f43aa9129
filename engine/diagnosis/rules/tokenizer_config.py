"""Finds where tokenizer_config.json conflicts with the tokenizer."""

from collections.abc import Iterator
from typing import NamedTuple

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Fix, Patch, put
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.document import Json, brief_json
from tokenloupe.engine.stages.added_tokens import FLAGS
from tokenloupe.engine.stages.normalizers import BertNormalizer
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more

UNREADABLE = Code("config-unreadable", "warning", "tokenizer_config.json cannot be read.")
ADDED = Code("config-added-tokens", "warning", "tokenizer_config.json has other added tokens.")
ROLES = Code("config-special-tokens", "warning", "tokenizer_config.json has other special tokens.")
OPTIONS = Code("config-options", "warning", "tokenizer_config.json overrides an option.")

_ROLES = ["bos", "eos", "pad", "unk", "cls", "sep", "mask"]


class _Conflict(NamedTuple):
    pointer: str
    text: str  # completes "tokenizer_config.json ..."
    example: str | None
    patch: Patch | None = None


@check(90)
def disagreements(context: Context) -> Findings:
    try:
        if (config := context.folder.config) is None:
            return
    except TokenizerError as error:
        yield UNREADABLE.at("", f"tokenizer_config.json was not compared with this file. {error}")
        return
    for code, compare in ((ADDED, _added_tokens), (ROLES, _roles), (OPTIONS, _options)):
        if conflicts := list(compare(context, config)):
            message = (
                "Results in transformers may differ, because tokenizer_config.json overrides this "
                f"file. It {conflicts[0].text}."
            ) + and_more(conflicts, "setting")
            patch = [operation for each in conflicts for operation in each.patch or ()]
            fix = Fix("Change this file to match it.", patch, True)
            can_fix = all(each.patch for each in conflicts)
            pointers = (each.pointer for each in conflicts)
            yield code.at(pointers, message, conflicts[0].example, fix if can_fix else None)


def _content(token: Json) -> str | None:
    """Returns the text of a token, which is given as a string or as an added-token object."""
    content = token.get("content") if isinstance(token, dict) else token
    return content if isinstance(content, str) and content else None


def _added_tokens(context: Context, config: Json) -> Iterator[_Conflict]:
    listed, added = config.get("added_tokens_decoder"), context.pipeline.added
    for number, entry in listed.items() if isinstance(listed, dict) else ():
        if (content := _content(entry)) is None:
            continue
        example, name = f"{context.words[0]} {content} {context.words[1]}", quoted(content)
        if content not in added.ids:
            yield _Conflict("/added_tokens", f"adds {name}, which this file does not", example)
            continue
        pointer = context.added_pointer(added.ids[content])
        if number != str(added.ids[content]):
            text = (
                f"gives {name} the ID {brief_json(number)}, but here it gets {added.ids[content]}"
            )
            yield _Conflict(f"{pointer}/id", text, example)
        for flag in FLAGS if isinstance(entry, dict) else ():
            at = f"{pointer}/{flag}"
            if isinstance(entry.get(flag), bool) and entry[flag] != context.value(at):
                text = f"sets {flag} to {brief_json(entry[flag])} for {name}"
                yield _Conflict(at, text, example, [put(at, entry[flag])])


def _roles(context: Context, config: Json) -> Iterator[_Conflict]:
    tokenizer = context.tokenizer
    tokens = {role: _content(config.get(f"{role}_token")) for role in _ROLES}
    for role, token in tokens.items():
        if token and token not in context.added_ids:
            where = "is not an added token here" if token in context.ids else "this file lacks"
            text = f"names {quoted(token)} as {role}_token, which {where}"
            yield _Conflict("/added_tokens", text, context.words[0] + token)
    for pad in context.pipeline.padding:
        if (token := tokens["pad"]) and tokenizer.token_to_id(token) != pad.component.pad_id:
            text = f"pads with {quoted(token)}, and this file with the ID {pad.component.pad_id}"
            yield _Conflict("/padding/pad_id", text, context.words[0])
    encoding = context.trace(context.words[0]).encoding
    if not encoding:
        return
    for role, end in (("bos", 0), ("eos", -1)):
        wanted, token = config.get(f"add_{role}_token"), tokens[role]
        is_inserted = encoding.kinds[end] == "special"
        is_there = is_inserted and encoding.ids[end] == tokenizer.token_to_id(token or "")
        if token and isinstance(wanted, bool) and wanted != is_there:
            actual = "is not inserted" if wanted else "is inserted"
            text = (
                f"sets add_{role}_token to {brief_json(wanted)}, but here {quoted(token)} {actual}"
            )
            yield _Conflict("/post_processor", text, context.sentence)


def _options(context: Context, config: Json) -> Iterator[_Conflict]:
    pipeline, wanted = context.pipeline, config.get("add_prefix_space")
    steps = [*pipeline.normalizers, *pipeline.piece_normalizers, *pipeline.pre_tokenizers]
    labels = [each.label for each in steps if each.component.can_prepend or each.label.spells_bytes]
    given = "".join(context.trace("a").pre_tokens)
    if isinstance(wanted, bool) and labels and wanted != given.startswith(("Ġ", "▁", " ")):
        here = "no space is prepended" if wanted else "a space is prepended"
        text = f"sets add_prefix_space to {brief_json(wanted)}, but here {here}"
        flag = f"{labels[-1].pointer}/add_prefix_space"
        if labels[-1].spells_bytes and context.value(flag) is not None:
            yield _Conflict(flag, text, context.sentence, [put(flag, wanted)])
        else:
            yield _Conflict(labels[0].pointer, text, context.sentence)
    for each in pipeline.normalizers:
        if isinstance(bert := each.component, BertNormalizer):
            for key, field, actual in (
                ("do_lower_case", "lowercase", bert.lowercase),
                ("strip_accents", "strip_accents", bert.strips_accents),
                ("tokenize_chinese_chars", "handle_chinese_chars", bert.handle_chinese_chars),
            ):
                if isinstance(value := config.get(key), bool) and value != actual:
                    pointer, text = (
                        f"{each.label.pointer}/{field}",
                        f"sets {key} to {brief_json(value)}",
                    )
                    yield _Conflict(pointer, text, "Déjà vu 中文", [put(pointer, value)])
