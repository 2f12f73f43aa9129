"""The script that runs transformers, in a process of its own: one JSON line in, one out.

It may run in the user's environment, so it imports nothing of Tokenloupe and keeps to Python 3.9.
"""

from __future__ import annotations

import json
import os
import re
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

MAX_LOADED = 2  # a folder, and the variant that it is being compared with

# transformers opens the paths that these keys give, which may be anywhere on this machine.
PATH_KEY = re.compile(r".*_(file|files|path|spm)|vocab|merges|init_inputs")
BATCH_SETTINGS = ("padding_side", "model_input_names")
METHODS = ("__call__", "_encode_plus", "decode", "_decode", "clean_up_tokenization")


def load(transformers: Any, root: str, name: str) -> Any:
    """Loads by a relative path, because the class can depend on the repository's name."""
    for file in ("tokenizer_config.json", "special_tokens_map.json"):
        remove_paths(Path(root, name, file))
    os.chdir(root)
    try:
        return transformers.AutoTokenizer.from_pretrained(
            name, trust_remote_code=False, local_files_only=True
        )
    finally:
        os.chdir(Path(__file__).parent)


def remove_paths(file: Path) -> None:
    with suppress(OSError, ValueError, AttributeError):  # transformers reports these itself
        config = json.loads(file.read_text(encoding="utf-8"))
        kept = {
            key: value
            for key, value in config.items()
            if not (PATH_KEY.fullmatch(key) and holds_path(value))
        }
        file.write_text(json.dumps(kept), encoding="utf-8")


def holds_path(value: Any) -> bool:
    values = value if isinstance(value, list) else [value]
    return any(isinstance(each, str) and re.search(r"[/\\]", each) for each in values)


def describe(tokenizer: Any) -> dict[str, Any]:
    roles = {role: t for role, t in tokenizer.special_tokens_map.items() if isinstance(t, str)}
    special = [*roles.values(), *tokenizer.all_special_tokens]
    vocabulary = tokenizer.get_vocab()
    return {
        "class_name": type(tokenizer).__name__,
        "split_special_tokens": bool(getattr(tokenizer, "split_special_tokens", False)),
        "cleans_up_spaces": cleans_up_spaces(tokenizer),
        "decodes_normalized": decodes_normalized(),
        "roles": roles,
        "special_tokens": {token: vocabulary.get(token) for token in special},
        "length": len(tokenizer),
        "max_id": max(vocabulary.values(), default=-1),
        "batch_settings": {key: getattr(tokenizer, key) for key in BATCH_SETTINGS},
        "own_methods": [
            method
            for method in METHODS
            if ".models." in getattr(getattr(tokenizer, method, None), "__module__", "")
        ],
    }


def cleans_up_spaces(tokenizer: Any) -> bool:
    """Watches a decode, as the setting alone does not decide it."""
    calls = []

    def record(text: str) -> str:
        calls.append(text)
        return text

    tokenizer.clean_up_tokenization = record
    attempt(tokenizer.decode, [0])
    del tokenizer.clean_up_tokenization
    return bool(calls)


def decodes_normalized() -> bool:
    """Tells whether this release of tokenizers decodes an added token in its normalized form."""
    library = import_module("tokenizers")
    tokenizer = library.Tokenizer(library.models.BPE())
    tokenizer.normalizer = library.normalizers.Lowercase()
    tokenizer.add_tokens([library.AddedToken("A", normalized=True)])
    return bool(tokenizer.decode([0]) == "a")


def serialize(tokenizer: Any) -> dict[str, Any]:
    backend = getattr(tokenizer, "backend_tokenizer", None)
    if backend is None:
        return {"document": None}
    attempt(tokenizer, "")  # some classes set their post-processor on each call
    # A token that was once special is still skipped, though it is saved as not special.
    skipped = [
        token_id
        for token_id, token in backend.get_added_tokens_decoder().items()
        if not token.special and is_skipped(backend, token_id)
    ]
    return {"document": backend.to_str(), "also_special": skipped}


def is_skipped(backend: Any, token_id: int) -> bool:
    return bool(backend.decode([token_id], False) and not backend.decode([token_id], True))


def run(tokenizer: Any, text: str, pair: str | None, add_special_tokens: bool) -> dict[str, Any]:
    ids = tokenizer(text, pair, add_special_tokens=add_special_tokens)["input_ids"]
    return {
        "ids": ids,
        "decoded": tokenizer.decode(ids),
        "decoded_skipping_special": tokenizer.decode(ids, skip_special_tokens=True),
    }


def attempt(function: Any, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except BaseException as error:  # a panic in Rust is no Exception
        return {"error": f"{type(error).__name__}: {error}"}


def answer(transformers: Any, loaded: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    digest = request["digest"]
    if digest not in loaded and "root" not in request:
        return {"needs_files": True}
    if digest not in loaded:
        if len(loaded) >= MAX_LOADED:
            del loaded[next(iter(loaded))]
        loaded[digest] = load(transformers, request["root"], request["name"])
    tokenizer = loaded[digest] = loaded.pop(digest)  # the latest goes last
    if request["question"] == "run":
        return {"results": [attempt(run, tokenizer, *case) for case in request["cases"]]}
    return describe(tokenizer) if request["question"] == "describe" else serialize(tokenizer)


def greet() -> dict[str, Any]:
    transformers = import_module("transformers")
    _ = transformers.AutoTokenizer  # imported on first use
    return {
        "version": transformers.__version__,
        "tokenizers_version": import_module("tokenizers").__version__,
    }


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # so that nothing a library prints is taken for a reply
    greeting = attempt(greet)
    print(json.dumps(greeting), file=replies, flush=True)
    if "error" in greeting:
        return
    loaded: dict[str, Any] = {}
    for line in sys.stdin:
        reply = attempt(answer, sys.modules["transformers"], loaded, json.loads(line))
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
