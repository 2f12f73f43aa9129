"""GGUF models with a `gpt2`, `llama`, `bert` or `t5` vocabulary."""

from __future__ import annotations

from typing import Any

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.formats import components as c
from tokenloupe.engine.formats import pieces
from tokenloupe.engine.formats.gguf_header import MAGIC, read_metadata
from tokenloupe.engine.formats.gguf_splitting import SPLITTINGS
from tokenloupe.engine.formats.imported import Contents, Imported, Origin, find_by_start
from tokenloupe.engine.formats.pieces import SPACE, PieceType
from tokenloupe.engine.limits import MAX_TEXT_CHARACTERS
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import join_and

KEY = "tokenizer.ggml."
ROLES = {"bos": "bos", "eos": "eos", "unk": "unknown", "sep": "seperator", "pad": "padding"}  # sic
DEFAULT_IDS = {
    "gpt2": {"bos": 11, "eos": 11},
    "llama": {"bos": 1, "eos": 2, "unk": 0},
    "bert": {"bos": 101, "unk": 100, "sep": 102, "pad": 0},
    "t5": {"eos": 1, "unk": 2, "pad": 0},
}
# llama.cpp makes these control tokens, whatever type the file gives them.
END_TOKENS = """</s> <eos> <EOT> [EOS] [EOT] <end_of_turn> <|end|> <|endoftext|> <|end_of_text|>
    <|eom_id|> <|eot_id|> <|im_end|> <|call|> <|return|>"""

# llama.cpp keeps only the first code point of each character's NFD, and keeps the marks that stood
# alone. U+0001 sets those apart until BertNormalizer removes it.
_MARK = r"[\p{M}\x{1160}-\x{11FF}]"
BERT_NORMALIZERS = [
    c.replace_regex(r"[\x0B\x0C\x{85}]", " "),
    c.replace_regex(rf"(?<=\S)(?={_MARK})", "\x01"),
    {"type": "NFD"},
    c.replace_regex(rf"(?<=[^\s\x01]){_MARK}+", ""),
    c.bert_normalizer(lowercase=True, strip_accents=False),
]


def matches(files: Contents) -> bool:
    return bool(find_by_start(files, MAGIC))


def to_document(files: Contents) -> Imported:
    name = find_by_start(files, MAGIC)
    file = _File(read_metadata(files[name], name), name)
    document = {"gpt2": _gpt2, "llama": _llama, "bert": _bert, "t5": _t5}[file.model](file)
    kind = f"GGUF model with a {file.model} vocabulary"
    if file.pre:
        kind += f" and {KEY}pre {quoted(file.pre)}"
    config: dict[str, Json] = {f"{role}_token": file.role(role) for role in file.stated_roles()}
    if templates := file.chat_templates():
        named = [{"name": key, "template": text} for key, text in templates.items()]
        config["chat_template"] = templates["default"] if [*templates] == ["default"] else named
    return Imported(
        document,
        Origin(kind, "llama.cpp", [name], file.assumptions, file.notes, gguf_pre=file.pre),
        config,
    )


class _File:
    """The tokenizer's metadata, with each value checked as it is asked for."""

    def __init__(self, metadata: dict[str, Any], name: str) -> None:
        self._metadata, self.name = metadata, name
        self.assumptions: list[str] = []
        self.notes: list[str] = []
        self.pre: str | None = None
        self.model = self.text(KEY + "model")
        if not self.model:
            raise TokenizerError(
                f"{name} holds no tokenizer. Of a model in several parts, open the first."
            )
        if self.model not in DEFAULT_IDS:
            raise TokenizerError(
                f"{name} has a {quoted(self.model)} vocabulary. Tokenloupe reads "
                f"{join_and(DEFAULT_IDS)}. Open the tokenizer.json that it was made from."
            )
        self.tokens = [each or f"[EMPTY_{at}]" for at, each in enumerate(self.texts("tokens"))]
        self.ids = c.numbered(self.tokens, name)
        self.types = self._per_token("token_type", {int}, PieceType.NORMAL)
        self.scores = self._per_token("scores", {float, int}, 0.0)
        pieces.check_scores(self.scores, name)

    def get(self, key: str, default: Any) -> Any:
        value = self._metadata.get(key, default)
        if type(value) is not type(default):
            raise self._wrong_type(key)
        return value

    def flag(self, key: str, default: bool) -> bool:
        return bool(self.get(KEY + key, default))

    def text(self, key: str) -> str:
        return str(self.get(key, b"").decode(errors="replace"))

    def array(self, key: str, kinds: set[type]) -> list[Any]:
        values: list[Any] = self.get(KEY + key, [])
        if values and type(values[0]) not in kinds:
            raise self._wrong_type(KEY + key)
        return values

    def texts(self, key: str) -> list[str]:
        if KEY + key not in self._metadata:
            raise TokenizerError(f"{self.name} has no {KEY}{key}, which its vocabulary needs.")
        try:
            return list(map(bytes.decode, self.array(key, {bytes})))
        except UnicodeDecodeError as error:
            raise TokenizerError(
                f"{KEY}{key} in {self.name} holds {error.object[:40]!r}, which is not UTF-8."
            ) from None

    def _per_token(self, key: str, kinds: set[type], default: Any) -> list[Any]:
        values = self.array(key, kinds) or [default] * len(self.tokens)
        if len(values) < len(self.tokens):
            raise TokenizerError(
                f"{self.name} has {len(self.tokens):,} tokens, but {KEY}{key} has only "
                f"{len(values):,} entries."
            )
        return values[: len(self.tokens)]

    def _wrong_type(self, key: str) -> TokenizerError:
        return TokenizerError(f"{quoted(key, 60)} in {self.name} has the wrong type of value.")

    def role(self, role: str) -> str | None:
        """Returns the BOS, EOS or other such token. An ID out of range gives way to the default."""
        key, default = f"{KEY}{ROLES[role]}_token_id", DEFAULT_IDS[self.model].get(role, -1)
        valid = [each for each in (self.get(key, default), default) if 0 <= each < len(self.tokens)]
        return self.tokens[valid[0]] if valid else None

    def stated_roles(self) -> list[str]:
        return [role for role, key in ROLES.items() if f"{KEY}{key}_token_id" in self._metadata]

    def post_processor(self, *, bos: bool = False, eos: bool = False) -> Json:
        first = self.role("bos") if self.flag("add_bos_token", bos) else None
        last = self.role("eos") if self.flag("add_eos_token", eos) else None
        return c.template(first, last, self.ids)

    def added_tokens(self) -> list[Json]:
        matched = {PieceType.UNKNOWN, PieceType.CONTROL, PieceType.USER_DEFINED}
        ends = {self.ids[token] for token in END_TOKENS.split() if token in self.ids}
        # llama.cpp goes by the model's name, as the file has no place for these flags.
        model_name = self.text("general.name").lower()
        is_phi3 = "phi-3" in model_name or "phi3" in model_name
        if is_phi3 or "modern-bert" in model_name:
            self.notes.append(
                "Beside special tokens, llama.cpp strips only ASCII whitespace. This strips any."
            )
        return [
            c.added_token(
                at,
                token,
                lstrip=token == "[MASK]" and "modern-bert" in model_name,
                rstrip=is_phi3 and token not in ("<unk>", "<s>", "<|endoftext|>"),
                special=kind != PieceType.USER_DEFINED or at in ends,
            )
            for at, (token, kind) in enumerate(zip(self.tokens, self.types, strict=True))
            if kind in matched or at in ends
        ]

    def chat_templates(self) -> dict[str, str]:
        key = "tokenizer.chat_template"
        keys = [each for each in self._metadata if f"{each}.".startswith(f"{key}.")]
        return {each[len(key) + 1 :] or "default": self.text(each) for each in keys}


def _gpt2(file: _File) -> Json:
    pre = file.pre = file.text(KEY + "pre")
    if not pre:
        file.assumptions.append(
            f"The file has no {KEY}pre to name its splitting. llama.cpp then uses its default, "
            "and so does this. The model was probably trained with another."
        )
    elif pre not in SPLITTINGS:
        file.assumptions.append(
            f"{KEY}pre is {quoted(pre)}, a splitting that Tokenloupe does not know. The default "
            "of llama.cpp was assumed, so the IDs may be wrong."
        )
    splitting = SPLITTINGS.get(pre, SPLITTINGS["default"])
    merges = list(dict.fromkeys(file.texts("merges")))  # llama.cpp keeps a repeat's first rank
    return c.document(
        c.bpe(file.ids, merges, ignore_merges=splitting.ignore_merges),
        added_tokens=file.added_tokens(),
        pre_tokenizers=splitting.pre_tokenizers(),
        post_processor=file.post_processor(bos=splitting.adds_bos),
        decoders=[c.BYTE_LEVEL_DECODER],
    )


def _llama(file: _File) -> Json:
    prefix = file.flag("add_space_prefix", True)
    normal = {token: at for token, at in file.ids.items() if file.types[at] == PieceType.NORMAL}
    file.notes += pieces.bpe_notes(normal, file.scores)
    merges = pieces.merges_by_score(file.ids, file.scores)
    return c.document(
        c.bpe(file.ids, merges, unk_token=file.role("unk"), fuse_unk=True, byte_fallback=True),
        added_tokens=file.added_tokens(),
        normalizers=pieces.normalizers(prefix=prefix),
        post_processor=file.post_processor(bos=True),
        decoders=pieces.decoders(byte_fallback=True, prefix=prefix),
    )


def _t5(file: _File) -> Json:
    character_map = bytes(each % 256 for each in file.array("precompiled_charsmap", {int}))
    collapse = file.flag("remove_extra_whitespaces", False)
    prefix = collapse or file.flag("add_space_prefix", False)
    file.notes.append(pieces.UNIGRAM_TIES_NOTE)
    if character_map:
        file.notes.append(pieces.CHARACTER_MAP_NOTE)
    steps = pieces.normalizers(character_map=character_map, collapse=collapse, prefix=prefix)
    if prefix and not collapse:  # a text of spaces alone gets no prefix
        steps.insert(-1, c.replace_regex(rf"\A{SPACE}(?= +\z)", ""))
    unk_id = file.ids.get(file.role("unk") or "")
    return c.document(
        pieces.unigram(file.tokens, file.scores, unk_id, byte_fallback=False),
        added_tokens=file.added_tokens(),
        normalizers=steps,
        post_processor=file.post_processor(eos=True),
        decoders=pieces.decoders(byte_fallback=False, prefix=prefix),
    )


def _bert(file: _File) -> Json:
    added_tokens = file.added_tokens()
    kept = {each["content"] for each in added_tokens}

    def respelled(token: str) -> str:
        """GGUF marks the start of a word, where WordPiece marks the rest."""
        if token in kept or (token[0] == "[" and token[-1] == "]"):
            return token
        return token[1:] if token.startswith(SPACE) and token != SPACE else f"##{token}"

    vocab = c.numbered(list(map(respelled, file.tokens)), file.name)
    first, last, unknown = (
        token and respelled(token) for token in map(file.role, ("bos", "sep", "unk"))
    )
    file.notes.append(
        "As in llama.cpp b9222, even a cased model's text is lowercased, and a letter with an "
        "accent, or a Hangul syllable, is cut to its first part."
    )
    return c.document(
        c.wordpiece(vocab, unknown or "[UNK]", MAX_TEXT_CHARACTERS),
        added_tokens=added_tokens,
        normalizers=BERT_NORMALIZERS,
        pre_tokenizers=[{"type": "BertPreTokenizer"}],
        post_processor=c.template(first, last, vocab, repeats_first=False),
        decoders=[c.WORDPIECE_DECODER],
    )
