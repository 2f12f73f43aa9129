"""The settings that transformers reads from the configs beside a vocabulary file."""

from __future__ import annotations

from collections.abc import Mapping

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.files import decode_file
from tokenloupe.engine.formats import components as c
from tokenloupe.engine.formats.imported import Contents, find_by_start
from tokenloupe.engine.schema.document import Json, brief_json
from tokenloupe.engine.schema.parsing import parse_object

CONFIG, MODEL_CONFIG = "tokenizer_config.json", "config.json"
TOKENS_MAP, ADDED_TOKENS = "special_tokens_map.json", "added_tokens.json"
CONFIGS = (CONFIG, MODEL_CONFIG, TOKENS_MAP, ADDED_TOKENS, "generation_config.json")
ROLES = [f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")]
FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")

# An object that starts with three IDs, or with one such object for each language.
_ENTRY = rb'\s*"(?:[^"\\]|\\.)*"\s*:\s*'
_NO_CONFIG = rb'(?s)(?!.*"(model_max_length|model_type|added_tokens|pre_tokenizer)"\s*:)'
_VOCAB_JSON = _NO_CONFIG + rb'\s*\{((?!\s*"(padding|vocab)")%s\{)?(%s\d+\s*[,}]){3}' % (
    _ENTRY,
    _ENTRY,
)


def find_vocab_json(files: Contents) -> str:
    return find_by_start({k: v for k, v in files.items() if k not in CONFIGS}, _VOCAB_JSON)


def read_object(files: Contents, name: str) -> dict[str, Json]:
    try:
        return parse_object(files[name]) if name in files else {}
    except TokenizerError as error:
        raise TokenizerError(f"{name} cannot be read. {error}") from None


def read_lines(files: Contents, name: str) -> list[str]:
    c.check_count(files[name].count(b"\n"), name)
    text, _ = decode_file(files[name], "UTF-8")
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def check_ids(vocab: Json, name: str) -> None:
    for token, token_id in vocab.items():
        if type(token_id) is not int:
            raise TokenizerError(
                f"In {name}, the ID of {brief_json(token)} is {brief_json(token_id)}."
            )


class Settings:
    def __init__(self, files: Contents) -> None:
        self.values = read_object(files, CONFIG)
        model = read_object(files, MODEL_CONFIG)
        self._added_ids = {}
        names = [CONFIG, MODEL_CONFIG]
        if "added_tokens_decoder" not in self.values:
            names += [TOKENS_MAP, ADDED_TOKENS]
            self.values |= read_object(files, TOKENS_MAP)
            self._added_ids = read_object(files, ADDED_TOKENS)
            check_ids(self._added_ids, ADDED_TOKENS)
        self.files = [name for name in names if name in files]
        declared = self.values.get("tokenizer_class") or model.get("tokenizer_class")
        self.declared = str(declared or model.get("model_type") or "")
        # `GPT2TokenizerFast` and `gpt2` are one family, as are `GPTNeoTokenizer` and `gpt_neo`.
        self.family = (
            self.declared.lower().partition("tokenizer")[0].replace("_", "").replace("-", "")
        )

    def flag(self, key: str, default: bool | None) -> bool | None:
        value = self.values.get(key)
        if not isinstance(value, bool | None):
            raise self._wrong(key, "true or false")
        return default if value is None else value

    def role(self, key: str, defaults: Mapping[str, Json]) -> str | None:
        value = self.values.get(key, defaults.get(key))
        return None if value is None else str(self._token(value, key)["content"])

    def special_tokens(self, defaults: Mapping[str, Json]) -> list[Json]:
        """Lists the tokens that have a role, and the additional ones."""
        values = {**defaults, **self.values}
        extra = values.get("extra_special_tokens") or values.get("additional_special_tokens") or []
        if not isinstance(extra, list | dict):
            raise self._wrong("additional_special_tokens", "a list of tokens")
        others = [k for k, v in values.items() if k.endswith("_token") and isinstance(v, str)]
        roles = [self._token(values[key], key) for key in ROLES + others if values.get(key)]
        listed = extra.values() if isinstance(extra, dict) else extra
        return roles + [self._token(each, "additional_special_tokens") for each in listed]

    def declared_tokens(self) -> list[Json]:
        """Lists the added tokens that the configs give an ID, with that ID."""
        key = "added_tokens_decoder"
        by_id = self.values.get(key, {})
        if not isinstance(by_id, dict) or not all(n.isdecimal() and len(n) < 11 for n in by_id):
            raise self._wrong(key, "an object of IDs and their tokens")
        special = {each["content"] for each in self.special_tokens({})}
        tokens = [self._token(by_id[n], key, special=False) | {"id": int(n)} for n in by_id] + [
            c.added_token(number, token, special=token in special, normalized=token not in special)
            for token, number in self._added_ids.items()
        ]
        return sorted(tokens, key=lambda each: each["id"])

    def added_tokens(self, vocab: Mapping[str, int], defaults: Mapping[str, Json]) -> list[Json]:
        """Lists the declared tokens, then the other special ones. New ones take the next IDs."""
        tokens = {each["content"]: each for each in self.declared_tokens()}
        for each in self.special_tokens(defaults):
            tokens.setdefault(each["content"], each)["special"] = True
        new = [content for content in tokens if content not in vocab]
        new_ids = {content: number for number, content in enumerate(new, len(vocab))}
        return [each | {"id": new_ids.get(key, vocab.get(key))} for key, each in tokens.items()]

    def _token(self, value: Json, key: str, *, special: bool = True) -> Json:
        fields = value if isinstance(value, dict) else {"content": value}
        if not isinstance(fields.get("content"), str):
            raise self._wrong(key, "tokens")
        special = bool(special or fields.get("special"))
        flags = {"normalized": not special} | {k: bool(fields[k]) for k in FLAGS if k in fields}
        return c.added_token(0, fields["content"], **flags | {"special": special})

    def _wrong(self, key: str, expected: str) -> TokenizerError:
        value = brief_json(self.values.get(key))
        return TokenizerError(
            f"The config's {brief_json(key)} is {value}, but should hold {expected}."
        )

    def assumption(self, read_as: str) -> str:
        """Says that the tokenizer's class is not one that the importer knows."""
        if not self.declared:
            return f"No config names the tokenizer's class, so {read_as} was assumed."
        return (
            f"The config names {brief_json(self.declared)}, whose rules Tokenloupe does not have. "
            f"{read_as} was assumed, so the IDs may differ from those of transformers."
        )


def ids_with(vocab: Mapping[str, int], added_tokens: list[Json]) -> dict[str, int]:
    return {**vocab, **{each["content"]: each["id"] for each in added_tokens}}


def roberta_processing(
    first: str | None, last: str | None, ids: Mapping[str, int], /, **flags: Json
) -> Json:
    if not first or not last:
        raise TokenizerError("The config leaves the first or the last special token unset.")
    ends = {"sep": [last, ids[last]], "cls": [first, ids[first]]}
    return {
        "type": "RobertaProcessing",
        **ends,
        "trim_offsets": True,
        "add_prefix_space": False,
        **flags,
    }
