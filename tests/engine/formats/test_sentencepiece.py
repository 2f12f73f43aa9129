"""SentencePiece models give the IDs of `sentencepiece`."""

import pytest
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from support import formats as f
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.formats.table import import_files

MARKERS = ["<s>", "</s>", "<unk>", "<pad>", "[CLS]", "[INST]", "<sep>", "<sep>x", "[REF]", "ing"]
OPTIONS = {
    "defaults": {},
    "no character map": {"normalization_rule_name": "identity"},
    "case folding": {"normalization_rule_name": "nmt_nfkc_cf"},
    "byte fallback": {"byte_fallback": True, "vocab_size": 900},
    "own pieces": {"user_defined_symbols": ("<sep>", "<sep>x", "ing"), "control_symbols": "[CLS]"},
    "own numbering": {"unk_id": 3, "pad_id": 0, "eos_id": 1, "bos_id": -1},
    "no prefix": {"add_dummy_prefix": False},
    "spaces kept": {"remove_extra_whitespaces": False, "normalization_rule_name": "identity"},
    "spaces inside": {"split_by_whitespace": False},
    "space as suffix": {"treat_whitespace_as_suffix": True},
}
CASES = [
    (kind, name)
    for kind in ("unigram", "bpe", "char", "word")
    for name in OPTIONS
    if (kind, name) != ("word", "byte fallback")
    if f.IS_LONG or kind in ("unigram", "bpe") or name in ("defaults", "own pieces")
]


def assert_same(data):
    native, converted = SentencePieceProcessor(model_proto=data), f.Converted({"m": data})
    proto, samples, ties, clusters = ModelProto.FromString(data), f.texts(MARKERS), {}, {}
    if proto.trainer_spec.model_type == proto.trainer_spec.UNIGRAM:
        ties = {"tie": f.unigram_tie([each.score for each in proto.pieces])}
    if proto.trainer_spec.model_type == proto.trainer_spec.WORD:
        ties = {"first word": lambda _, a, b: a and native.is_control(a[0]) and a[1:] == b[1:]}
    if proto.trainer_spec.treat_whitespace_as_suffix:
        ties["emptied"] = lambda text, ours, _: not ours and native.normalize(text) == "▁"
    if proto.normalizer_spec.precompiled_charsmap:
        converted.assert_same(native.encode, list(map(f.without_clusters, samples)), ties)
        normalize = converted.library.normalizer.normalize_str
        clusters = {"cluster": lambda text, *_: normalize(text) != native.normalize(text)}
    converted.assert_same(native.encode, samples, clusters | ties)
    for ids in map(native.encode, samples):
        if native.unk_id() not in ids and not proto.trainer_spec.treat_whitespace_as_suffix:
            ids = [native.eos_id(), *ids]
            assert converted.ours.decode(ids).strip(" ") == native.decode(ids).strip(" ")
    return converted


@pytest.mark.parametrize(("kind", "name"), CASES)
@pytest.mark.mostly_slow
def test_trained_models(kind, name):
    converted = assert_same(f.trained_sentencepiece(model_type=kind, **OPTIONS[name]))
    assert converted.origin.kind.lower() == f"sentencepiece {kind} model"


@pytest.mark.hub
@pytest.mark.parametrize(
    ("repo_id", "name"),
    [("google-t5/t5-small", "spiece.model")]
    + [("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model")] * f.IS_LONG,
)
def test_published_unigram(repo_id, name):
    assert_same(f.downloaded(repo_id, name).read_bytes())


@pytest.mark.parametrize(
    "name", ["tokenizer.model.v1"] + ["mistral_instruct_tokenizer_241114.model.v7"] * f.IS_LONG
)
@pytest.mark.slow
def test_mistral(name):
    data = f.packaged("mistral_common", f"data/{name}").read_bytes()
    converted, native = assert_same(data), SentencePieceProcessor(model_proto=data)
    converted.assert_same(native.encode, [f"a{' ' * n}b{' ' * n}" for n in range(70)])
    assert converted.ours.decode(converted.ids("  two spaces")) == "  two spaces"


def edited(change, **options):
    proto = ModelProto.FromString(f.trained_sentencepiece(**options))
    change(proto)
    return proto.SerializeToString()


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda p: setattr(p.pieces[20], "type", 5), "1 unused piece"),
        (lambda p: setattr(p.pieces[20], "score", p.pieces[21].score), "equal scores"),
        (lambda p: setattr(p.pieces[20], "type", 4), "user-defined piece that the character map"),
    ],
)
def test_what_a_document_cannot_express_has_a_note(change, note):
    def notes(change):
        return " ".join(import_files({"m": edited(change, model_type="bpe")}).origin.notes)

    assert note in notes(change)
    assert note not in notes(lambda _: None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: p.ClearField("normalizer_spec"), "cut short"),
        (lambda p: setattr(p.pieces[9], "piece", "<s>"), '"<s>" twice, as 1 and 9'),
        (lambda p: setattr(p.pieces[9], "piece", ""), "Piece 9 of m is empty"),
        (lambda p: setattr(p.pieces[9], "score", float("nan")), "piece 9 in m is not a finite"),
        (lambda p: setattr(p.pieces[0], "type", 1), "0 unknown pieces"),
    ],
)
def test_an_inconsistent_model_is_refused(change, message):
    with pytest.raises(TokenizerError, match=message):
        import_files({"m": edited(change)})
