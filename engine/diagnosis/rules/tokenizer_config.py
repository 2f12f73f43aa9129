"""Finds where tokenizer_config.json conflicts with the tokenizer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Finding, Fix, Patch, put
from tokenloupe.engine.diagnosis.folder_settings import (
    listed_tokens,
    settings,
    token_flags,
    token_text,
)
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.transformers_probe import (
    Change,
    TransformersProbe,
    answer_if_any,
    is_for_transformers,
)
from tokenloupe.engine.folder import CONFIG_NAME, Output, TransformersError
from tokenloupe.engine.schema.document import Json, brief_json
from tokenloupe.engine.stages.normalizers import BertNormalizer
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more

ADDED = Code("config-added-tokens", "warning", "tokenizer_config.json has other added tokens.")
ROLES = Code("config-special-tokens", "warning", "tokenizer_config.json has other special tokens.")
OPTIONS = Code("config-options", "warning", "tokenizer_config.json overrides an option.")
IGNORED = Code("config-ignored", "note", "transformers ignores a key of tokenizer_config.json.")
CLEAN_UP = Code(
    "config-removes-spaces", "warning", "transformers 4 drops spaces before punctuation."
)

_ROLES = ["bos", "eos", "pad", "unk", "cls", "sep", "mask"]


class _Conflict(NamedTuple):
    pointer: str
    text: str  # completes "tokenizer_config.json ..."
    example: str | None
    patch: Patch | None = None
    switch: str | None = None  # it is a fault only if transformers applies this key


def conflicts(
    context: Context, probe: TransformersProbe | None, causes: Sequence[Change]
) -> Iterator[Finding]:
    """Without a `probe`, yields only what the files show by themselves."""
    config, applied = settings(context.folder, CONFIG_NAME), {each.key for each in causes}
    kinds = {
        ADDED: list(_added_tokens(context, probe)),
        ROLES: [*_roles(context, config, probe), *_inserted_tokens(context, config)],
        OPTIONS: list(_options(context, config)),
    }
    for code, candidates in kinds.items():
        if found := [each for each in candidates if each.switch is None or each.switch in applied]:
            first = found[0]
            message = f"{CONFIG_NAME} {first.text}."
            if probe and first.switch:
                message += f" {probe.answer.loaded_by} applies that."
            patch: Patch = []
            for each in found:  # one token may have several roles
                patch += [operation for operation in each.patch or () if operation not in patch]
            fix = Fix("Change tokenizer.json to match it.", patch, True)
            can_fix = all(each.patch for each in found)
            pointers, message = [c.pointer for c in found], message + and_more(found, "setting")
            yield code.at(pointers, message, first.example, fix if can_fix else None)
    for each in (*kinds[ROLES], *kinds[OPTIONS]):
        if probe and each.switch and each.switch not in applied and not _shown_by(probe, each):
            message = (
                f"{CONFIG_NAME} {each.text}. That has no effect: {probe.answer.loaded_by} gives "
                "the same IDs as the file alone."
            )
            yield IGNORED.at(f"/{each.switch}", message, each.example, file=CONFIG_NAME)


def _shown_by(probe: TransformersProbe, conflict: _Conflict) -> bool:
    return bool(probe.differences([(conflict.example or "", None)]))


def _differing_text(probe: TransformersProbe, token: str) -> str | None:
    differences = probe.differences([(text, None) for text in probe.texts_with(token)])
    return differences[0].probe[0] if differences else None


def _as_built(probe: TransformersProbe | None, token: str) -> dict[str, Json]:
    """Returns the entry that transformers makes for an added token, or {} if that is not known."""
    with suppress(TransformersError):
        for entry in probe.answer.tokenizer.document["added_tokens"] if probe else ():
            if entry["content"] == token:
                return dict(entry)
    return {}


def _missing(context: Context, probe: TransformersProbe | None, token: str, text: str) -> _Conflict:
    example, patch = f"{context.words[0]} {token} {context.words[1]}", None
    if probe and (entry := _as_built(probe, token)):
        text += f". {probe.answer.loaded_by} adds it, with the ID {entry['id']}"
        patch = [put("/added_tokens/-", entry)] if "added_tokens" in context.document else None
    return _Conflict("/added_tokens", text, example, patch)


def _added_tokens(context: Context, probe: TransformersProbe | None) -> Iterator[_Conflict]:
    for number, entry in listed_tokens(context.folder).items():
        if (token := token_text(entry)) is None:
            continue
        name, token_id = quoted(token), context.added_ids.get(token)
        if token_id is None:
            if token not in context.ids or (probe and _differing_text(probe, token)):
                yield _missing(context, probe, token, f"adds {name}, which tokenizer.json does not")
            continue
        pointer = context.added_pointer(token_id)
        if number != str(token_id):
            text = f"gives {name} the ID {brief_json(number)}, but it gets {token_id}"
            yield _Conflict(f"{pointer}/id", text, token)
        for flag, value in token_flags(entry).items():
            if value == context.value(at := f"{pointer}/{flag}"):
                continue
            text = f"sets {flag} to {brief_json(value)} for {name}, and tokenizer.json does not"
            if probe is None:
                yield _Conflict(at, text, token, [put(at, value)])
            elif _as_built(probe, token).get(flag) == value and (
                example := _differing_text(probe, token)
            ):
                text += f". {probe.answer.loaded_by} applies that"
                yield _Conflict(at, text, example, [put(at, value)])


def _roles(context: Context, config: Json, probe: TransformersProbe | None) -> Iterator[_Conflict]:
    listed = set(map(token_text, listed_tokens(context.folder).values()))
    for role in _ROLES:
        token = token_text(config.get(f"{role}_token"))
        if token is None or token in context.added_ids or token in listed:
            continue
        text = f"names {quoted(token)} as {role}_token, which"
        if token not in context.ids:
            yield _missing(context, probe, token, f"{text} tokenizer.json lacks")
        elif probe and _as_built(probe, token) and _differing_text(probe, token):
            yield _missing(context, probe, token, f"{text} is not an added token in tokenizer.json")
    for pad in context.pipeline.padding:
        token, pad_id = token_text(config.get("pad_token")), pad.component.pad_id
        if token and context.tokenizer.token_to_id(token) != pad_id:
            text = f"pads with {quoted(token)}, and tokenizer.json with the ID {pad_id}"
            yield _Conflict("/padding/pad_id", text, context.words[0])


def _inserted_tokens(context: Context, config: Json) -> Iterator[_Conflict]:
    encoding = context.trace(context.words[0]).encoding
    if not encoding:
        return
    for role, end in (("bos", 0), ("eos", -1)):
        key, token = f"add_{role}_token", token_text(config.get(f"{role}_token"))
        is_inserted = encoding.kinds[end] == "special"
        is_there = is_inserted and encoding.ids[end] == context.tokenizer.token_to_id(token or "")
        if token and isinstance(wanted := config.get(key), bool) and wanted != is_there:
            actual = "does not insert" if wanted else "inserts"
            text = (
                f"sets {key} to {brief_json(wanted)}, but tokenizer.json {actual} {quoted(token)}"
            )
            yield _Conflict("/post_processor", text, context.sentence, switch=key)


def _options(context: Context, config: Json) -> Iterator[_Conflict]:
    pipeline, key = context.pipeline, "add_prefix_space"
    steps = [*pipeline.normalizers, *pipeline.piece_normalizers, *pipeline.pre_tokenizers]
    labels = [each.label for each in steps if each.component.can_prepend or each.label.spells_bytes]
    given, wanted = "".join(context.trace("a").pre_tokens), config.get(key)
    if isinstance(wanted, bool) and labels and wanted != given.startswith(("Ġ", "▁", " ")):
        actual = "prepends no space" if wanted else "prepends a space"
        text = f"sets {key} to {brief_json(wanted)}, but tokenizer.json {actual}"
        # Inside a Sequence, the flag would put a space before every piece.
        if labels[-1].pointer == "/pre_tokenizer" and labels[-1].spells_bytes:
            flag = f"/pre_tokenizer/{key}"
            yield _Conflict(flag, text, context.sentence, [put(flag, wanted)], key)
        else:
            yield _Conflict(labels[0].pointer, text, context.sentence, None, key)
    for each in pipeline.normalizers:
        if isinstance(bert := each.component, BertNormalizer):
            for key, field, is_on in (
                ("do_lower_case", "lowercase", bert.lowercase),
                ("strip_accents", "strip_accents", bert.strips_accents),
                ("tokenize_chinese_chars", "handle_chinese_chars", bert.handle_chinese_chars),
            ):
                if isinstance(value := config.get(key), bool) and value != is_on:
                    pointer = f"{each.label.pointer}/{field}"
                    text = f"sets {key} to {brief_json(value)}, and tokenizer.json does not"
                    example = f"{context.words[0].capitalize()} café 中文"
                    yield _Conflict(pointer, text, example, [put(pointer, value)], key)


@check(91)
def clean_up(context: Context) -> Findings:
    """Where the release that was asked cleans up too, `transformers-differs` reports it."""
    folder, key = context.folder, "clean_up_tokenization_spaces"
    if not is_for_transformers(folder) or settings(folder, CONFIG_NAME).get(key) is not True:
        return
    answer, example = answer_if_any(folder), f"{context.words[0]} {context.words[1]} !"
    decoded = Output.of(context.unlimited, example, None, False).decoded or ""
    if " !" in decoded and not (answer and answer.loaded_by.cleans_up_spaces):
        message = (
            f"{key} is true, so transformers 4.57 drops the space before punctuation when it "
            "decodes, though tokenizer.json keeps it."
        ) + (f" {answer.loaded_by} ignores the key here." if answer else "")
        fix = Fix(f"In {CONFIG_NAME}, set it to false.", [put(f"/{key}", False)])
        yield CLEAN_UP.at(f"/{key}", message, example, fix, file=CONFIG_NAME)
