"""A WordPiece vocab.txt: one token a line."""

from __future__ import annotations

import re

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.formats import components as c
from tokenloupe.engine.formats.imported import Contents, Imported, Origin
from tokenloupe.engine.formats.settings import Settings, ids_with, read_lines, roberta_processing
from tokenloupe.engine.text.visible_text import quoted

BERT_FAMILIES = {
    "bert",
    "distilbert",
    "electra",
    "mobilebert",
    "squeezebert",
    "convbert",
    "layoutlm",
}
BERT = {f"{role}_token": f"[{role.upper()}]" for role in ("unk", "sep", "pad", "cls", "mask")}
MPNET = {
    **dict.fromkeys(["bos_token", "cls_token"], "<s>"),
    **dict.fromkeys(["eos_token", "sep_token"], "</s>"),
    "unk_token": "[UNK]",
    "pad_token": "<pad>",
}
LONGEST_WORD = 100
SEARCHED_BYTES = 2**16


def matches(files: Contents) -> bool:
    return bool(_find(files))


def _find(files: Contents) -> str:
    """Any list of words looks like one, so it takes the usual name or an unknown token."""
    for name, data in files.items():
        head = data[:SEARCHED_BYTES]
        is_named = name == "vocab.txt" and re.match(rb"(\S+\r?\n){3}", head)
        if is_named or re.search(rb"(?m)^(\xef\xbb\xbf)?\[UNK\]\r?$", head):
            return name
    return ""


def to_document(files: Contents) -> Imported:
    name, settings = _find(files), Settings(files)
    vocab = {line.rstrip(): number for number, line in enumerate(read_lines(files, name))}
    is_mpnet = settings.family == "mpnet"
    defaults = MPNET | {"mask_token": "<mask>"} if is_mpnet else BERT
    unknown = settings.role("unk_token", defaults) or ""
    if unknown not in vocab:
        raise TokenizerError(
            f"{name} lacks the unknown token {quoted(unknown)}. If it has another, open it "
            "together with the tokenizer_config.json that names it."
        )
    assumptions = []
    if settings.declared and not is_mpnet and settings.family not in BERT_FAMILIES:
        assumptions.append(settings.assumption("BertTokenizer"))
    lowercase = settings.flag("do_lower_case", True)
    if not settings.files:
        lowercase = not any(word.istitle() and word.isascii() for word in vocab)
        assumptions.append(
            "No config came with it. BERT's settings were assumed, "
            + ("with lowercasing" if lowercase else "without lowercasing, as it has capitals")
            + "."
        )
    added_tokens = settings.added_tokens(vocab, defaults)
    ends = settings.role("cls_token", defaults), settings.role("sep_token", defaults)
    ids = ids_with(vocab, added_tokens)
    chinese = settings.flag("tokenize_chinese_chars", True)
    document = c.document(
        c.wordpiece(vocab, unknown, LONGEST_WORD),
        added_tokens=added_tokens,
        normalizers=[c.bert_normalizer(lowercase, settings.flag("strip_accents", None), chinese)],
        pre_tokenizers=[{"type": "BertPreTokenizer"}],
        post_processor=(
            roberta_processing(*ends, ids)
            if is_mpnet
            else c.template(*ends, ids, repeats_first=False)
        ),
        decoders=[c.WORDPIECE_DECODER],
    )
    origin = Origin("WordPiece vocabulary", "transformers", [name, *settings.files], assumptions)
    return Imported(document, origin)
