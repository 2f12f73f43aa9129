"""Runs in the environment that has `tokenizers` 1.0.0, and answers each line of JSON with one."""

import json
import sys

import tokenizers

loaded = {}


def saved(text):
    return tokenizers.Tokenizer.from_str(text).to_str()


def load(handle, text):
    loaded[handle] = tokenizers.Tokenizer.from_str(text).compile()


def encode(handle, text, pair, add_special_tokens):
    both = text if pair is None else (text, pair)
    encoding = loaded[handle].encode(both, add_special_tokens=add_special_tokens)
    return {name: getattr(encoding, name) for name in ("ids", "type_ids", "attention_mask")}


def call(handle, method, *arguments):
    return getattr(loaded[handle], method)(*arguments)


def main():
    functions = {each.__name__: each for each in (saved, load, encode, call)}
    print(json.dumps(["result", tokenizers.__version__]), flush=True)
    for line in sys.stdin:
        forgotten, name, *arguments = json.loads(line)
        for handle in forgotten:
            loaded.pop(handle, None)
        try:
            answer = ["result", functions[name](*arguments)]
        except Exception as error:
            answer = ["error", str(error)]
        except BaseException as panic:
            if type(panic).__name__ != "PanicException":
                raise
            answer = ["panic", str(panic)]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
