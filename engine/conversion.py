"""Checks a conversion: whether two formats of one tokenizer agree on ordinary text."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from heapq import nsmallest

from tokenloupe.engine.corpus import built_in_corpus
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import CONFIG_NAME, Files, ModelFolder
from tokenloupe.engine.formats.gguf_splitting import SPLITTINGS
from tokenloupe.engine.schema.document import Json, lone_surrogate, write
from tokenloupe.engine.text.byte_alphabet import readable_text
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.wording import join_quoted

# What conversions tend to get wrong. None spells a special token, which runtimes treat differently.
PROBES = (
    *(" a", "a ", "a  b", "a\tb", "a\n\nb", "a\r\nb", "if x:\n    y", "x =  1", " ", "a▁b", "▁"),
    *("it's I'M we'LL", "camelCase", "1234567", "in 2024", "(a) $5 ~b", "a...?!", "http://a/b"),
    *("É", "e\u0301", "ß ﬁ Ａ ½", "中文", "한국어", "नमस्ते", "😀", "a\u00a0b", "a\u200bb", "a\x85b"),
)
MAX_ENTRIES_TRIED = 200
STEPS = {
    "the pre-tokenizer": ("pre_tokenizer",),
    "the normalizer": ("normalizer",),
    "the normalizer and the pre-tokenizer": ("normalizer", "pre_tokenizer"),
}


@dataclass(frozen=True)
class ConversionCheck:
    summary: str
    text: str | None = None  # the shortest that they split differently
    remarks: tuple[str, ...] = ()  # on other things that change IDs


def check_conversion(
    a: ModelFolder, b: ModelFolder, names: tuple[str, str] = ("A", "B")
) -> ConversionCheck | None:
    """Compares an imported tokenizer with another. Returns None if neither was imported."""
    if a.origin is None:
        return check_conversion(b, a, (names[1], names[0])) if b.origin else None
    texts = sorted({*PROBES, *built_in_corpus().rows}, key=lambda t: (is_rare(t), len(t), t))
    ours, theirs = _unlimited(a.tokenizer), _unlimited(b.tokenizer)
    # Models such as XLM-R renumber SentencePiece's pieces, so those are compared by their text.
    by_text = a.origin.runtime == "sentencepiece"

    @cache
    def outcome(tokenizer: Tokenizer, text: str) -> list[Json]:
        ids = _ids(tokenizer, text)
        return list(map(tokenizer.id_to_token, ids)) if by_text else list(ids)

    differing = [text for text in texts if outcome(ours, text) != outcome(theirs, text)]
    ggufs = [each for each in (a, b) if each.origin and each.origin.runtime == "llama.cpp"]
    # A GGUF with a bert vocabulary adds its special tokens whatever its flags say.
    has_flags = any(each.document["model"].get("type") != "WordPiece" for each in ggufs)
    remarks = [*_special_token_remarks(ours, theirs, names, has_flags), *_role_remarks(a, b, names)]
    if by_text and any(_ids(ours, t) != _ids(theirs, t) for t in texts if t not in differing):
        remarks.insert(0, "The two give the same pieces other IDs.")
    what = "pieces" if by_text else "IDs"

    def example(text: str) -> str:
        first, second = _tokens(ours, text), _tokens(theirs, text)
        return f"{quoted(text)} gives {first} in {names[0]}, and {second} in {names[1]}."

    if not differing:
        # Other formats store no merges, so theirs differ from the source's even when faithful.
        has_merges = any(each.origin and each.origin.gguf_pre is not None for each in ggufs)
        for text in _changed_entries(ours, theirs) if has_merges else ():
            if outcome(ours, text) != outcome(theirs, text):
                summary = f"The IDs differ on an entry with another ID or merge: {example(text)}"
                return ConversionCheck(summary, text, tuple(remarks))
        summary = f"The {what} agree on all {len(texts)} ordinary test texts."
        return ConversionCheck(summary, None, tuple(remarks))
    text = differing[0]
    summary = (
        f"The {what} differ on {len(differing)} of {len(texts)} ordinary test texts: "
        f"{example(text)}"
    )
    cause = "The cause is in the vocabulary, the merges or the added tokens."
    for wording, patch in _trials(a, b):
        with suppress(TokenizerError):
            trial = ours.patched(patch)
            if all(outcome(trial, each) == outcome(theirs, each) for each in (*differing, *texts)):
                cause = wording
                break
    return ConversionCheck(f"{summary} {cause}", text, tuple(remarks))


def is_rare(text: str) -> bool:
    """Tells whether a text has a character that little real text has."""
    return any(each in text for each in "▁\u200b\x85")


def comparable_folders(a: ModelFolder, b: ModelFolder) -> tuple[ModelFolder, ModelFolder]:
    """Where one side is a GGUF, keeps only what a GGUF holds: chat templates and special tokens."""
    has_gguf = any(each.origin and each.origin.runtime == "llama.cpp" for each in (a, b))
    if not has_gguf or a.unreadable or b.unreadable or not (a.config and b.config):
        return a, b
    keys = [key for key in a.config if key.endswith("_token") and key in b.config]

    def reduced(folder: ModelFolder) -> ModelFolder:
        values = ((key, (folder.config or {})[key]) for key in keys)
        config = {key: it.get("content") if isinstance(it, dict) else it for key, it in values}
        templates = folder.chat_templates.items()
        config["chat_template"] = [
            {"name": n, "template": it.source} for n, it in templates
        ] or None
        return replace(folder, files=Files({CONFIG_NAME: write(config).encode()}))

    return reduced(a), reduced(b)


def _trials(a: ModelFolder, b: ModelFolder) -> Iterator[tuple[str, list[Json]]]:
    """Yields patches that may make `a` agree with `b`, each with what that would show."""

    def put(pointer: str, value: Json) -> Json:
        return {"op": "add", "path": pointer, "value": value}

    if a.origin and (pre := a.origin.gguf_pre) is not None:
        first_names = {id(each): name for name, each in reversed(SPLITTINGS.items())}
        for name in reversed(first_names.values()):
            splitting = {"type": "Sequence", "pretokenizers": SPLITTINGS[name].pre_tokenizers()}
            ignore_merges = put("/model/ignore_merges", SPLITTINGS[name].ignore_merges)
            yield (
                f"The cause is tokenizer.ggml.pre, which is {quoted(pre) if pre else 'absent'}. "
                f"With {quoted(name)}, they agree on all.",
                [put("/pre_tokenizer", splitting), ignore_merges],
            )
    for steps, keys in STEPS.items():
        yield f"The cause is in {steps}.", [put(f"/{key}", b.document.get(key)) for key in keys]
    if "ignore_merges" in a.document["model"]:
        flipped = not a.document["model"]["ignore_merges"]
        yield "The cause is ignore_merges.", [put("/model/ignore_merges", flipped)]


def _changed_entries(a: Tokenizer, b: Tokenizer) -> list[str]:
    """Returns the shortest texts of the entries whose ID, or whose merge, only one side has."""
    first, second = (each.pipeline.model.component.merge_table for each in (a, b))
    if first is None or second is None:
        return []
    entries = {token for token, _ in a.get_vocab(False).items() ^ b.get_vocab(False).items()}
    for tokenizer, own, other in ((a, first, second), (b, second, first)):
        ranks = (rank for pair, rank in own.ranks.items() if pair not in other.ranks)
        entries |= {tokenizer.id_to_token(own.results[rank]) or "" for rank in ranks}
    entries -= {*a.pipeline.added.ids, *b.pipeline.added.ids}
    # No text spells an entry that holds only a part of a character.
    texts = (text for text in map(readable_text, entries) if not lone_surrogate(text))
    return nsmallest(MAX_ENTRIES_TRIED, texts, key=lambda t: (len(t), t))


def _role_remarks(a: ModelFolder, b: ModelFolder, names: tuple[str, str]) -> Iterator[str]:
    """Names the special tokens that differ. No test text shows those."""
    ours, theirs = (each.config or {} for each in comparable_folders(a, b))
    for key in ("bos_token", "eos_token"):
        first, second = ours.get(key), theirs.get(key)
        if isinstance(first, str) and isinstance(second, str) and first != second:
            yield f"{key} is {quoted(first)} in {names[0]} and {quoted(second)} in {names[1]}."


def _special_token_remarks(
    a: Tokenizer, b: Tokenizer, names: tuple[str, str], has_flags: bool
) -> Iterator[str]:
    added = [[each.id_to_token(n) or "" for n in _ids(each, "", special=True)] for each in (a, b)]
    if added[0] != added[1]:
        first, second = (join_quoted(each) if each else "nothing" for each in added)
        yield f"Around a text, {names[0]} adds {first}, and {names[1]} adds {second}."
        if has_flags and len(added[0]) != len(added[1]):
            yield "In a GGUF, tokenizer.ggml.add_bos_token and add_eos_token set this."
    for name, own, other in ((names[0], a, b), (names[1], b, a)):
        tokens = [t for t in own.pipeline.added.ids if t not in other.pipeline.added.ids]
        if tokens := [t for t in tokens if len(_ids(other, t)) > len(_ids(own, t))]:
            yield f"Only {name} matches {join_quoted(tokens, 3)} in a text."


def _unlimited(tokenizer: Tokenizer) -> Tokenizer:
    keys = ("padding", "truncation")
    return tokenizer.patched([{"op": "add", "path": f"/{key}", "value": None} for key in keys])


def _ids(tokenizer: Tokenizer, text: str, *, special: bool = False) -> list[int]:
    try:
        return tokenizer.encode(text, add_special_tokens=special).ids
    except TokenizerError:
        return []


def _tokens(tokenizer: Tokenizer, text: str) -> str:
    tokens = [f"{quoted(tokenizer.id_to_token(n) or '')} ({n})" for n in _ids(tokenizer, text)]
    return " ".join([*tokens[:8], "…"] if len(tokens) > 8 else tokens) or "no tokens"
