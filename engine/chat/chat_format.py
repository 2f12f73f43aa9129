"""`ChatFormat`: a template, with all that a model folder says about how to run it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from tokenloupe.engine.chat.conversation import Conversation
from tokenloupe.engine.chat.rendering import Rendering, render, template_facts
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import (
    CONFIG_NAME,
    GENERATION_CONFIG_NAME,
    MODEL_CONFIG_NAME,
    SPECIAL_TOKENS_NAME,
    ChatTemplate,
    ModelFolder,
    TransformersError,
)
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.entries import Entries
from tokenloupe.engine.wording import join_quoted

ROLES = [f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")]

_ALWAYS_GIVEN = {"messages", "tools", "add_generation_prompt", *ROLES}


class Stops(NamedTuple):
    """The tokens at which generation stops, and the place that says so."""

    ids: tuple[int, ...] = ()
    file: str = ""
    pointer: str = ""


@dataclass(frozen=True, eq=False)
class ChatFormat:
    template: ChatTemplate
    tokenizer: Tokenizer  # with no truncation or padding, as in a plain call of transformers
    special_tokens: Mapping[str, str] = field(default_factory=dict)
    stops: Stops = field(default_factory=Stops)

    @classmethod
    def of(
        cls,
        folder: ModelFolder,
        template: str | None = None,
        tokenizer: Tokenizer | None = None,
        *,
        has_tools: bool = False,
    ) -> ChatFormat:
        """`template` is a template's text, or the name of one in the folder."""
        if not isinstance(template, str | None) or not isinstance(tokenizer, Tokenizer | None):
            raise TokenizerError("Expected a str as the template, and a Tokenizer to encode with.")
        chosen = choose_template(folder, template, has_tools)
        tokenizer = Entries(tokenizer or folder.tokenizer).unlimited
        named = dict(_named_tokens(folder))
        special = {name: text for name, text in named.items() if text is not None}
        unnamed = set(ROLES).intersection(template_facts(chosen.source).variables) - set(named)
        if unnamed and folder.may_ask_transformers:
            with suppress(TransformersError):  # only it knows the defaults of the folder's class
                special = {**folder.ask_transformers().roles, **special}
        return cls(chosen, tokenizer, special, _stops(folder, tokenizer, special))

    @property
    def has_marks(self) -> bool:
        return template_facts(self.template.source).has_marks

    @property
    def variables(self) -> list[str]:
        """The variables that the template reads and that a caller may set."""
        given = _ALWAYS_GIVEN | set(self.special_tokens)
        return [
            name for name in template_facts(self.template.source).variables if name not in given
        ]

    @cached_property
    def stop_tokens(self) -> list[str]:
        tokens = [*map(self.tokenizer.id_to_token, self.stops.ids)]
        return [token for token in (*tokens, self.special_tokens.get("eos_token")) if token]

    def render(self, conversation: Conversation, now: datetime) -> Rendering:
        return render(self.template.source, conversation, self.special_tokens, now)


def choose_template(folder: ModelFolder, template: str | None, has_tools: bool) -> ChatTemplate:
    stored = folder.chat_templates
    if template is not None:
        return stored.get(template) or ChatTemplate("", template, "", "", is_used=False)
    if chosen := (stored.get("tool_use") if has_tools else None) or stored.get("default"):
        return chosen
    if stored:
        raise TokenizerError(f"No template is the default. Name one of {join_quoted(stored)}.")
    reasons = [
        f" {name} was not read. {reason}"
        for name, reason in folder.unreadable.items()
        if name == CONFIG_NAME or name.endswith(".jinja")
    ]
    raise TokenizerError(
        "There is no chat template in chat_template.jinja or tokenizer_config.json."
        + ("".join(reasons) or " Open the folder of a chat model, or give a template.")
    )


def _settings(folder: ModelFolder, name: str) -> dict[str, Json]:
    return {} if name in folder.unreadable else folder.json(name) or {}


def _named_tokens(folder: ModelFolder) -> Iterator[tuple[str, str | None]]:
    """Yields the special tokens that the files set, or set to null. A later one wins."""
    config = _settings(folder, CONFIG_NAME)
    files: list[Any] = [config, config.get("extra_special_tokens")]
    if "added_tokens_decoder" not in config:
        files.append(_settings(folder, SPECIAL_TOKENS_NAME))
    for settings in files:
        for name, value in settings.items() if isinstance(settings, dict) else ():
            text = value.get("content") if isinstance(value, dict) else value
            if name.endswith("_token") and isinstance(text, str | None):
                yield name, text


def _stops(folder: ModelFolder, tokenizer: Tokenizer, special: Mapping[str, str]) -> Stops:
    for file in (GENERATION_CONFIG_NAME, MODEL_CONFIG_NAME):
        value = _settings(folder, file).get("eos_token_id")
        listed = value if isinstance(value, list) else [value]
        if ids := tuple(each for each in listed if type(each) is int and each >= 0):
            return Stops(ids, file, "/eos_token_id")
    eos = tokenizer.token_to_id(special["eos_token"]) if "eos_token" in special else None
    return Stops() if eos is None else Stops((eos,), CONFIG_NAME, "/eos_token")
