"""Short ways to write the parts of a tokenizer.json."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "sample_configs"


def ids(*tokens):
    return {token: number for number, token in enumerate(dict.fromkeys(tokens))}


def config(model=None, **components):
    """With no model given, every pre-token is unknown, and Unigram reports it as it stands."""
    mirror = {"type": "Unigram", "vocab": [["\U0010fffd", 0.0]], "unk_id": 0}
    return {"version": "1.0", "model": model or mirror, **components}


def typed(name, **fields):
    return {"type": name, **fields}


def bpe(tokens, merges=(), **options):
    """The merged tokens are added to the vocabulary."""
    pairs = [merge.split(" ") for merge in merges]
    prefix = options.get("continuing_subword_prefix") or ""
    merged = [left + right[len(prefix) :] for left, right in pairs]
    return typed("BPE", vocab=ids(*tokens, *merged), merges=pairs, **options)


def wordpiece(tokens, prefix="##", longest=100):
    return typed(
        "WordPiece",
        vocab=ids("[UNK]", *tokens),
        unk_token="[UNK]",
        continuing_subword_prefix=prefix,
        max_input_chars_per_word=longest,
    )


def wordlevel(tokens):
    return typed("WordLevel", vocab=ids("<unk>", *tokens), unk_token="<unk>")


def unigram(scores, **options):
    vocab = [["<unk>", 0.0], *map(list, scores.items())]
    return typed("Unigram", **{"vocab": vocab, "unk_id": 0} | options)


def added(content, **flags):
    off = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    return {"id": 0, "content": content, **off, **flags}


def layout_2(model=None, **components):
    return config(model, **components) | {"version": "2.0"}


def pattern(source, syntax=None):
    """A string that starts with `re:` is a regular expression. Layout 2.0 needs its syntax."""
    if not source.startswith("re:"):
        return {"String": source}
    return {"Regex": {"pattern": source[3:], "syntax": syntax} if syntax else source[3:]}


def replace(source, content):
    return typed("Replace", pattern=pattern(source), content=content)


def split(source, behavior="Isolated", invert=False):
    return typed("Split", pattern=pattern(source), behavior=behavior, invert=invert)


def byte_level(prefix=False, trim=True, **options):
    return typed("ByteLevel", add_prefix_space=prefix, trim_offsets=trim, **options)


def metaspace(scheme="always", **options):
    return typed("Metaspace", **{"replacement": "▁", "prepend_scheme": scheme} | options)


def template(single, pair="A B:1"):
    """Written as `[CLS] A [SEP] B:1`. A name with `+` in it stands for several tokens."""

    def slots(text):
        for item in text.split():
            name, _, type_id = item.partition(":")
            kind = "Sequence" if name in ("A", "B") else "SpecialToken"
            yield {kind: {"id": name, "type_id": int(type_id or 0)}}

    names = {item.partition(":")[0] for item in f"{single} {pair}".split()} - {"A", "B"}
    special_tokens = {
        name: {
            "id": name,
            "ids": [900 + len(t) for t in name.split("+")],
            "tokens": name.split("+"),
        }
        for name in sorted(names)
    }
    return typed(
        "TemplateProcessing",
        single=list(slots(single)),
        pair=list(slots(pair)),
        special_tokens=special_tokens,
    )


def truncation(max_length, stride=0, strategy="LongestFirst", direction="Right"):
    return {
        "max_length": max_length,
        "stride": stride,
        "strategy": strategy,
        "direction": direction,
    }


def padding(length=None, direction="Right", multiple=None):
    return {
        "strategy": "BatchLongest" if length is None else {"Fixed": length},
        "direction": direction,
        "pad_to_multiple_of": multiple,
        "pad_id": 999,
        "pad_type_id": 3,
        "pad_token": "<pad>",
    }
