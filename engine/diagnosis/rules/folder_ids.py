"""Finds IDs and special tokens that the tokenizer, the model's configs and the template dispute."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Finding, Fix, put
from tokenloupe.engine.diagnosis.folder_settings import as_ids, named_tokens, settings, token_text
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.transformers_probe import answer_if_any
from tokenloupe.engine.folder import (
    CONFIG_NAME,
    GENERATION_CONFIG_NAME,
    MODEL_CONFIG_NAME,
    SPECIAL_TOKENS_NAME,
)
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import and_more, count, join_and

BEYOND = Code("id-beyond-vocab-size", "warning", "A token's ID has no row in the embedding table.")
STOP = Code("stop-id-missing", "warning", "The token that ends a turn is not among the stop IDs.")
ROLES = Code(
    "special-ids-differ", "warning", "Files disagree on the BOS, EOS or pad ID.", per_pointer=True
)
PAD_IS_EOS = Code("pad-is-eos", "note", "The pad token is also the EOS token.")
MARKER = Code("template-marker-split", "warning", "A chat template's marker is not one token.")

MAX_MARKERS = 200
_JINJA_COMMENT = re.compile(r"\{#.*?(?:#\}|\Z)", re.DOTALL)
_MARKER = re.compile(r"<[|｜][\w▁:/.-]{1,60}[|｜]>|</?[\w▁|]{1,60}>|\[/?[A-Z_]{2,60}\]")


class _Setting(NamedTuple):
    file: str
    pointer: str
    ids: list[int]


def _setting(context: Context, file: str, key: str) -> _Setting:
    """Reads a number or a list of them. A multimodal model keeps its own under `text_config`."""
    config = settings(context.folder, file)
    inner: Json = config.get("text_config")
    is_inner = isinstance(inner, dict) and key in inner
    if is_inner and (key == "vocab_size" or key not in config):
        return _Setting(file, f"/text_config/{key}", as_ids(inner[key]))
    return _Setting(file, f"/{key}", as_ids(config.get(key)))


def _model_settings(context: Context, role: str) -> list[_Setting]:
    files = GENERATION_CONFIG_NAME, MODEL_CONFIG_NAME
    return [each for file in files if (each := _setting(context, file, f"{role}_token_id")).ids]


def _role(context: Context, role: str) -> tuple[str, int] | None:
    """Returns the tokenizer's token and ID for a role, from transformers if it can be asked."""
    key = f"{role}_token"
    if answer := answer_if_any(context.folder):
        token, token_id = answer.roles.get(key), answer.role_id(key)
    else:
        named = (settings(context.folder, f).get(key) for f in (CONFIG_NAME, SPECIAL_TOKENS_NAME))
        token = next(filter(None, map(token_text, named)), None)
        token_id = context.tokenizer.token_to_id(token) if token else None
    return None if token is None or token_id is None else (token, token_id)


def _describe(context: Context, ids: list[int]) -> str:
    tokens = (context.tokenizer.id_to_token(n) if 0 <= n < 2**32 else None for n in ids)
    names = ["no token" if each is None else quoted(each) for each in tokens]
    return join_and([f"{number} ({name})" for number, name in zip(ids, names, strict=True)])


@check(93)
def vocab_size(context: Context) -> Findings:
    file, pointer, sizes = _setting(context, MODEL_CONFIG_NAME, "vocab_size")
    if not sizes:
        return
    ids, answer = context.tokenizer.get_vocab(), answer_if_any(context.folder)
    if answer:
        ids |= {token: n for token, n in answer.special_tokens.items() if n is not None}
    beyond = sorted((number, token) for token, number in ids.items() if number >= sizes[0])
    largest = max([*ids.values(), answer.max_id if answer else -1])
    if largest < sizes[0]:
        return
    number, token = beyond[0] if beyond else (largest, "")
    name = quoted(token) if beyond else "A token that transformers adds"
    message = (
        f"{name} has the ID {number}, but vocab_size is {sizes[0]}, so the model has no embedding "
        f"for it.{and_more(beyond, 'token') if beyond else ''} Resize the embeddings to "
        f"{count(largest + 1, 'row')}, or remove what is beyond."
    )
    yield BEYOND.at(pointer, message, token or None, file=file)


def _template_sources(context: Context) -> Iterator[tuple[str, str, str]]:
    for each in context.folder.chat_templates.values():
        yield each.file, each.pointer, _JINJA_COMMENT.sub("", each.source)


@check(93)
def stop_ids(context: Context) -> Findings:
    """Reports only a template that writes no stop token anywhere."""
    stops = next(iter(_model_settings(context, "eos")), None)
    source = "\n".join(source for _, _, source in _template_sources(context))
    if stops is None or not source:
        return
    if eos := _role(context, "eos"):
        source = source.replace("eos_token", eos[0])
    written = {
        token: n for token, n in context.added_ids.items() if token.strip() and token in source
    }
    stop_tokens = (context.tokenizer.id_to_token(n) for n in stops.ids if 0 <= n < 2**32)
    if not written or any(token and token in source for token in stop_tokens):
        return
    tokens = re.compile("|".join(map(re.escape, sorted(written, key=len, reverse=True))))
    after_content = (tokens.search(part) for part in source.split("content")[1:])
    endings = Counter(each[0] for each in after_content if each)
    if eos and eos[0] in endings:
        ending = eos[0]
    elif len(endings) == 1:
        [ending] = endings
    else:
        return
    message = (
        f"Generation runs on past the end of a turn. The chat template writes {quoted(ending)} "
        f"(ID {written[ending]}) after a message, but {stops.file} stops only at "
        f"{_describe(context, stops.ids)}."
    )
    patch = [put(stops.pointer, [written[ending], *stops.ids])]
    fix = Fix(f"In {stops.file}, add {written[ending]} to eos_token_id.", patch)
    yield STOP.at(stops.pointer, message, ending, fix, file=stops.file)


@check(94)
def special_ids(context: Context) -> Findings:
    for role, name in (("bos", "BOS"), ("eos", "EOS"), ("pad", "pad")):
        key, own, found = f"{role}_token", _role(context, role), _model_settings(context, role)
        # A config.json that has one of several stop IDs is in order.
        stops = found[0].ids if found and own and own[1] in found[0].ids else []
        for each in found if own else found[1:]:
            expected = [own[1], *stops] if own else found[0].ids
            if set(expected).isdisjoint(each.ids):
                other = (
                    f"the tokenizer's {key} is {own[1]} ({quoted(own[0])})"
                    if own
                    else f"{found[0].file} has {_describe(context, expected)}"
                )
                message = (
                    f"The files disagree on the {name} ID: {each.file} has "
                    f"{_describe(context, each.ids)}, but {other}."
                )
                yield ROLES.at(each.pointer, message, file=each.file)
        files = CONFIG_NAME, SPECIAL_TOKENS_NAME
        a, b = (token_text(settings(context.folder, file).get(key)) for file in files)
        if a and b and a != b:
            message = (
                f"The files disagree on the {name} token: {SPECIAL_TOKENS_NAME} has {quoted(b)}, "
                f"but {CONFIG_NAME} has {quoted(a)}."
            )
            if own and (answer := answer_if_any(context.folder)):
                message += f" {answer.loaded_by} takes {quoted(own[0])}."
            yield ROLES.at(f"/{key}", message, file=SPECIAL_TOKENS_NAME)


@check(94)
def pad_is_eos(context: Context) -> Findings:
    if (pad := _role(context, "pad")) and pad == _role(context, "eos"):
        in_map = token_text(settings(context.folder, SPECIAL_TOKENS_NAME).get("pad_token"))
        in_config = token_text(settings(context.folder, CONFIG_NAME).get("pad_token"))
        message = (
            f"{quoted(pad[0])} is both the pad token and the EOS token. Training code that masks "
            "labels by the pad ID masks every EOS too, so the model does not learn to stop."
        )
        file = SPECIAL_TOKENS_NAME if in_map == pad[0] != in_config else CONFIG_NAME
        yield PAD_IS_EOS.at("/pad_token", message, file=file)


def template_markers(context: Context) -> Iterator[Finding]:
    """Markers such as [INST] may be meant as plain text, so they count only if they have an ID."""
    in_configs = named_tokens(context.folder)
    for file, pointer, source in _template_sources(context):
        markers = list(dict.fromkeys(_MARKER.findall(source)))[:MAX_MARKERS]
        ids = {each: context.tokenizer.token_to_id(each) for each in markers}
        whole = {each for each in markers if ids[each] in context.ids_of(each)}
        if answer := answer_if_any(context.folder):
            whole |= {each for each in ids if ids[each] is None and each in answer.special_tokens}
        whole |= {each for each in markers if ids[each] is None and each in in_configs}
        barred = [each for each in markers if each[1] in "|｜"]
        split = [m for m in markers if m not in whole and (m in barred or ids[m] is not None)]
        if not split:
            continue
        marker = split[0]
        cause = "is not in the vocabulary" if ids[marker] is None else "is not matched whole"
        message = (
            f"{quoted(marker)} in the chat template {cause}, so it becomes "
            f"{count(len(context.ids_of(marker)), 'token')}.{and_more(split, 'marker')}"
        )
        finding = MARKER.at(pointer, message, marker, file=file)
        # Some models are trained on markers that are all plain text.
        is_odd = not whole.isdisjoint(barred) or any(ids[each] is not None for each in split)
        yield finding if is_odd else replace(finding, severity="note")
