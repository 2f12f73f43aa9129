"""Reads values from a folder's configs, passing over any that has the wrong type."""

from tokenloupe.engine.folder import (
    ADDED_TOKENS_NAME,
    CONFIG_NAME,
    SPECIAL_TOKENS_NAME,
    ModelFolder,
)
from tokenloupe.engine.schema.document import Json, lone_surrogate
from tokenloupe.engine.stages.added_tokens import FLAGS


def settings(folder: ModelFolder, file: str) -> dict[str, Json]:
    """Returns a config, or {} if it is absent or unreadable."""
    return {} if file in folder.unreadable else folder.json(file) or {}


def token_text(token: Json) -> str | None:
    """Returns the text of a token, which is given as a string or as an added-token object."""
    content = token.get("content") if isinstance(token, dict) else token
    return content if isinstance(content, str) and content and not lone_surrogate(content) else None


def token_flags(token: Json) -> dict[str, bool]:
    given = token if isinstance(token, dict) else {}
    return {flag: given[flag] for flag in FLAGS if isinstance(given.get(flag), bool)}


def listed_tokens(folder: ModelFolder) -> dict[str, Json]:
    """Returns `added_tokens_decoder`: each added token by its ID."""
    listed = settings(folder, CONFIG_NAME).get("added_tokens_decoder")
    return listed if isinstance(listed, dict) else {}


def named_tokens(folder: ModelFolder) -> dict[str, dict[str, bool]]:
    """Returns the added tokens that the configs name, each with the flags that they give it."""
    roles = [
        value
        for file in (SPECIAL_TOKENS_NAME, CONFIG_NAME)
        for key, value in settings(folder, file).items()
        if key.endswith("_token") and isinstance(value, dict)
    ]
    tokens = [*settings(folder, ADDED_TOKENS_NAME), *roles, *listed_tokens(folder).values()]
    return {text: token_flags(each) for each in tokens if (text := token_text(each))}


def as_ids(value: Json) -> list[int]:
    """Returns the IDs of a setting that holds one or a list."""
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is int]
