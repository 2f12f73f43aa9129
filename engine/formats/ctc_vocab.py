"""The vocab.json of a CTC speech model, such as Wav2Vec2: one token for each character."""

from __future__ import annotations

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.formats import components as c
from tokenloupe.engine.formats.imported import Contents, Imported, Origin
from tokenloupe.engine.formats.settings import Settings, check_ids, find_vocab_json, read_object
from tokenloupe.engine.schema.document import Json, brief_json

FAMILIES = {"wav2vec2", "wav2vec2ctc", "hubert", "wavlm"}


def matches(files: Contents) -> bool:
    return bool(find_vocab_json(files))


def to_document(files: Contents) -> Imported:
    name, settings = find_vocab_json(files), Settings(files)
    vocab, assumptions = read_object(files, name), []
    if all(isinstance(each, dict) for each in vocab.values()):
        language = str(settings.values.get("target_lang"))
        if language not in vocab:
            language = next(iter(vocab))
            assumptions.append(
                f"No target_lang chooses a language, so {brief_json(language)} was assumed."
            )
        vocab = vocab[language]
    check_ids(vocab, name)
    longer = [token for token in vocab if len(token) > 1]
    if settings.family not in FAMILIES:
        if len(longer) > len(vocab) / 2 or {"Ġ", "Ċ"} <= vocab.keys():
            raise TokenizerError(
                "This looks like a vocab.json, which only maps tokens to IDs. Open it together "
                "with the merges.txt of the same model."
            )
        assumptions.append(settings.assumption("Wav2Vec2CTCTokenizer"))
    defaults = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}
    if not settings.files:
        defaults |= {
            f"{r}_token": f"[{r.upper()}]" for r in ("unk", "pad") if f"[{r.upper()}]" in vocab
        }
    defaults["word_delimiter_token"] = "|"
    unknown, pad, delimiter = (
        settings.role(f"{r}_token", defaults) for r in ("unk", "pad", "word_delimiter")
    )
    added = {
        each["content"]: c.added_token(each["id"], each["content"])
        for each in settings.added_tokens(vocab, defaults)
    }
    # Unlike the other classes, this one keeps the IDs that the configs declare.
    added |= {each["content"]: each for each in settings.declared_tokens()}
    vocab |= {token: each["id"] for token, each in added.items() if token not in vocab}
    for token in longer:
        special = token in added and added[token]["special"]
        added[token] = c.added_token(vocab[token], token, lstrip=True, rstrip=True, special=special)
    # Skipped as special, the blank would join doubled letters and the delimiter would join words.
    added.pop(delimiter, None)
    if pad in added:
        added[pad]["special"] = False
    normalizers, notes = [c.replace(" ", delimiter or "|")], []
    if settings.flag("do_lower_case", False):  # which, in this class, means upper case
        normalizers += _uppercase(vocab)
        notes.append("Letters whose capital is two letters, such as ß, are not made upper case.")
    decoder = {"type": "CTC", "pad_token": pad, "word_delimiter_token": delimiter, "cleanup": True}
    document = c.document(
        {"type": "WordLevel", "vocab": vocab, "unk_token": unknown},
        added_tokens=added.values(),
        normalizers=normalizers,
        pre_tokenizers=[c.split(r"[\s\S]")],
        decoders=[decoder],
    )
    names = [name, *settings.files]
    return Imported(document, Origin("CTC vocabulary", "transformers", names, assumptions, notes))


def _uppercase(vocab: dict[str, int]) -> list[Json]:
    """There is no Uppercase normalizer, so each letter of the vocabulary is replaced."""
    return [c.replace(each.lower(), each) for each in vocab if len(each) == 1 and each.isupper()]
