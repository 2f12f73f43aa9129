"""A byte-level BPE as vocab.json with merges.txt."""

from __future__ import annotations

from collections.abc import Mapping

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.formats import components as c
from tokenloupe.engine.formats.imported import Contents, Imported, Origin, find_by_start
from tokenloupe.engine.formats.settings import (
    Settings,
    check_ids,
    find_vocab_json,
    ids_with,
    read_lines,
    read_object,
    roberta_processing,
)
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.text.patterns import published as patterns
from tokenloupe.engine.text.visible_text import quoted

START = rb"#version|(\S+ \S+\r?\n){3}"
END = "<|endoftext|>"
CLIP_PATTERN = (
    r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
)
CLASS_OF = {
    **dict.fromkeys(["gpt2", "gptneo", "gptj", "opt"], "GPT2Tokenizer"),
    **dict.fromkeys(["roberta", "bart", "longformer", "led"], "RobertaTokenizer"),
    **dict.fromkeys(["qwen2", "qwen3"], "Qwen2Tokenizer"),
    "clip": "CLIPTokenizer",
}
DEFAULT_TOKENS = {
    "GPT2Tokenizer": dict.fromkeys(["bos_token", "eos_token", "unk_token"], END),
    "Qwen2Tokenizer": dict.fromkeys(["eos_token", "unk_token", "pad_token"], END),
    "CLIPTokenizer": {"bos_token": "<|startoftext|>"}
    | dict.fromkeys(["eos_token", "unk_token", "pad_token"], END),
    "RobertaTokenizer": {f"{role}_token": f"<{role}>" for role in ("unk", "pad", "mask")}
    | {"bos_token": "<s>", "cls_token": "<s>", "eos_token": "</s>", "sep_token": "</s>"},
}


def matches(files: Contents) -> bool:
    return bool(find_vocab_json(files) and _find_merges(files))


def _find_merges(files: Contents) -> str:
    return "merges.txt" if "merges.txt" in files else find_by_start(files, START)


def to_document(files: Contents) -> Imported:
    vocab_name, merges_name = find_vocab_json(files), _find_merges(files)
    settings, vocab = Settings(files), read_object(files, vocab_name)
    check_ids(vocab, vocab_name)
    merges = _read_merges(files, merges_name, vocab, vocab_name)
    kind = CLASS_OF.get(settings.family) or _likely_class(vocab)
    assumptions = [] if settings.family in CLASS_OF else [settings.assumption(kind)]
    defaults = DEFAULT_TOKENS[kind]
    added_tokens = settings.added_tokens(vocab, defaults)
    ids = ids_with(vocab, added_tokens)
    bos, eos = settings.role("bos_token", defaults), settings.role("eos_token", defaults)
    prefix = bool(settings.flag("add_prefix_space", False))
    model, normalizers = c.bpe(vocab, merges), []
    pre_tokenizers, decoders = [c.byte_level(add_prefix_space=prefix)], [c.BYTE_LEVEL_DECODER]
    post_processor = c.template(
        bos if settings.flag("add_bos_token", False) else None,
        eos if settings.flag("add_eos_token", False) else None,
        ids,
    )
    if kind == "RobertaTokenizer":
        ends = settings.role("cls_token", defaults), settings.role("sep_token", defaults)
        flags = {"trim_offsets": settings.flag("trim_offsets", True), "add_prefix_space": prefix}
        post_processor = roberta_processing(*ends, ids, **flags)
    elif kind == "Qwen2Tokenizer":
        for content in {each["content"] for each in settings.special_tokens(defaults)}:
            token = next(each for each in added_tokens if each["content"] == content)
            token |= c.added_token(token["id"], content)  # this class resets their flags
        normalizers = [{"type": "NFC"}]
        pre_tokenizers = [
            c.split(patterns.QWEN2),
            c.byte_level(use_regex=False, add_prefix_space=prefix),
        ]
    elif kind == "CLIPTokenizer":
        model |= {"end_of_word_suffix": "</w>", "unk_token": settings.role("unk_token", defaults)}
        normalizers = [{"type": "NFC"}, c.replace_regex(r"\s+", " "), {"type": "Lowercase"}]
        pre_tokenizers = [c.split(CLIP_PATTERN, "Removed", invert=True), c.byte_level()]
        post_processor = roberta_processing(bos, eos, ids, trim_offsets=False)
        decoders += [c.replace("</w>", " "), c.replace_regex(r" \z", "")]
    document = c.document(
        model,
        added_tokens=added_tokens,
        normalizers=normalizers,
        pre_tokenizers=pre_tokenizers,
        post_processor=post_processor,
        decoders=decoders,
    )
    names = [vocab_name, merges_name, *settings.files]
    return Imported(
        document, Origin("BPE vocabulary with its merges", "transformers", names, assumptions)
    )


def _likely_class(vocab: Mapping[str, int]) -> str:
    if any(token.endswith("</w>") for token in vocab):
        return "CLIPTokenizer"
    return "RobertaTokenizer" if {"<s>", "</s>", "<mask>"} <= vocab.keys() else "GPT2Tokenizer"


def _read_merges(files: Contents, name: str, vocab: Mapping[str, int], vocab_name: str) -> Json:
    merges = []
    for number, line in enumerate(read_lines(files, name), 1):
        if not line or line.startswith("#version"):
            continue
        left, _, right = line.partition(" ")
        if left not in vocab or right not in vocab or left + right not in vocab:
            raise TokenizerError(
                f"Line {number:,} of {name}, {quoted(line)}, is not two tokens of {vocab_name} "
                "that join into a third. Is it cut short, or are the files from different models?"
            )
        merges.append([left, right])
    return merges
