"""Serves `new_library` from the `tokenizers` 1.0.0 environment, one JSON line per request."""

import json
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

tokenizers = import_module("tokenizers")  # a plain import would be type-checked against 0.23.3
loaded: dict[int, Any] = {}


def saved(text: str) -> Any:
    return tokenizers.Tokenizer.from_str(text).to_str()


def load(handle: int, text: str) -> None:
    loaded[handle] = tokenizers.Tokenizer.from_str(text).compile()


def encode(handle: int, text: str, pair: str | None, add_special_tokens: bool) -> dict[str, Any]:
    both = text if pair is None else (text, pair)
    encoding = loaded[handle].encode(both, add_special_tokens=add_special_tokens)
    return {name: getattr(encoding, name) for name in ("ids", "type_ids", "attention_mask")}


def ids_of_each(handle: int, texts: list[str]) -> list[Any]:
    return [loaded[handle].encode(text, add_special_tokens=False).ids for text in texts]


def call(handle: int, method: str, *arguments: object) -> Any:
    return getattr(loaded[handle], method)(*arguments)


def main() -> None:
    functions: list[Callable[..., object]] = [saved, load, encode, ids_of_each, call]
    by_name = {each.__name__: each for each in functions}
    print(json.dumps(["result", tokenizers.__version__]), flush=True)
    for line in sys.stdin:
        released, name, *arguments = json.loads(line)
        for handle in released:
            loaded.pop(handle, None)
        try:
            answer = ["result", by_name[name](*arguments)]
        except Exception as error:
            answer = ["error", str(error)]
        except BaseException as panic:
            if type(panic).__name__ != "PanicException":
                raise
            answer = ["panic", str(panic)]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
