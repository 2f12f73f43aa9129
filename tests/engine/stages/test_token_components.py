"""Post-processors, truncation, padding and decoders, each against the library."""

import json
import pickle
import random

import pytest

from support import configs as c
from support.oracle import Both
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.schema import slots

BOOLS = (True, False)
ENDS = {"cls": ["<s>", 901], "sep": ["</s>", 902]}
BERT = c.typed("BertProcessing", **ENDS)
TEXTS = [
    ("a", None),
    ("", None),
    (" a  b c d e f g h", None),
    ("a b c d e", "f  g h "),
    ("a", ""),
    ("a b", "c d e f g h"),
]

POST_PROCESSORS = [
    BERT,
    *(
        c.typed("RobertaProcessing", **ENDS, trim_offsets=trim, add_prefix_space=prefix)
        for trim in BOOLS
        for prefix in BOOLS
    ),
    *(c.byte_level(prefix, trim) for prefix in BOOLS for trim in BOOLS),
    c.template("<s> A </s>", "<s> A </s> B:1 </s>:1"),
    c.template("A:2 x+yy:1", "B:3 x+yy A:4"),
    c.template("A A:1", "A B A:2"),
    c.template("<s>", "B"),
    c.typed("Sequence", processors=[]),
    c.typed("Sequence", processors=[c.byte_level(), c.template("<s> A")]),
    c.typed("Sequence", processors=[c.template("<s> A"), BERT]),
    c.typed("Sequence", processors=[BERT, BERT]),
]


def both_with(**components):
    return Both(c.config(pre_tokenizer=c.byte_level(True), **components))


@pytest.mark.parametrize("truncation", [None, c.truncation(7)], ids=["whole", "cut"])
@pytest.mark.parametrize("processor", [None, *POST_PROCESSORS], ids=lambda p: p and p["type"])
def test_post_processor(processor, truncation):
    both = both_with(post_processor=processor, truncation=truncation, padding=c.padding(10))
    for text, pair in TEXTS:
        for add_special_tokens in BOOLS:
            both.assert_same(text, pair, add_special_tokens)


@pytest.mark.parametrize("direction", ["Left", "Right"])
@pytest.mark.parametrize("strategy", ["LongestFirst", "OnlyFirst", "OnlySecond"])
@pytest.mark.parametrize(
    ("length", "stride"), [(0, 0), (1, 0), (2, 0), (3, 0), (7, 0), (8, 1), (9, 2)]
)
def test_truncation(length, stride, strategy, direction):
    both = both_with(
        post_processor=BERT, truncation=c.truncation(length, stride, strategy, direction)
    )
    for text, pair in TEXTS:
        try:
            both.library.encode(text, pair)
        except BaseException:  # a panic is no Exception
            with pytest.raises(TokenizerError) as caught:
                both.ours.encode(text, pair)
            assert caught.value.pointer in ("/truncation/strategy", "/truncation/stride")
        else:
            both.assert_same(text, pair)


@pytest.mark.parametrize("direction", ["Left", "Right"])
@pytest.mark.parametrize(
    ("length", "multiple"), [(None, None), (None, 4), (2, None), (9, 4), (9, 0)]
)
@pytest.mark.parametrize("processor", [None, BERT], ids=["bare", "bert"])
def test_padding(processor, length, multiple, direction):
    padding = c.padding(length, direction, multiple)
    both = both_with(post_processor=processor, padding=padding, truncation=c.truncation(7))
    for text, pair in TEXTS:
        both.assert_same(text, pair)


def test_an_encoding_with_overflow_can_go_to_another_process():
    both = both_with(post_processor=BERT, truncation=c.truncation(7), padding=c.padding(9))
    encoding = both.ours.encode("a b c d e", "f g h")
    assert pickle.loads(pickle.dumps(encoding)).to_dict() == encoding.to_dict()


@pytest.mark.parametrize(
    ("processor", "pointer"),
    [
        (c.template("A B"), "/post_processor/single/1"),
        (c.template("<s> A") | {"special_tokens": {}}, "/post_processor/single/0"),
        (
            c.typed("Sequence", processors=[c.template("<s> A </s>")] * 2),
            "/post_processor/processors/1",
        ),
    ],
)
def test_where_the_library_panics_there_is_an_error(processor, pointer):
    tokenizer = Tokenizer.from_str(json.dumps(c.config(post_processor=processor)))
    assert tokenizer.trace("a").error.pointer == pointer


TOKENS = [
    *(
        "a",
        "l",
        "##b",
        "##",
        "▁▁a▁b",
        "▁c",
        "Ġa",
        "Ġ中",
        "Ã",
        "©",
        "ðŁ",
        "ĺĢ",
        "<é>",
        "",
        " a ",
        "__a_",
    ),
    *("do", "not", "do not", "'", "s", "n't", "'m", ".", " ' ", "b</w>", "</w></w>", "|", "<pad>"),
    *("a<pad>b", "<0x41>", "<0xc3>", "<0xA9>", "<0xE4>", "<0xZZ>", "<0x+A>", "<s>"),
]
DECODERS = [
    *map(c.typed, ["ByteFallback", "Fuse"]),
    c.byte_level(),
    *(c.typed("WordPiece", prefix=prefix, cleanup=on) for prefix in ("##", "") for on in BOOLS),
    *(c.metaspace(scheme) for scheme in ("always", "first", "never")),
    *(c.typed("BPEDecoder", suffix=suffix) for suffix in ("</w>", "")),
    *(c.typed("CTC", pad_token="<pad>", word_delimiter_token="|", cleanup=on) for on in BOOLS),
    c.typed("CTC", pad_token="", word_delimiter_token="", cleanup=True),
    *(c.replace(source, " ") for source in ("▁", "", "re:a*")),
    c.typed("Strip", content="_", start=1, stop=0),
    c.typed("Sequence", decoders=[]),
    c.typed("Sequence", decoders=[c.typed("ByteFallback"), c.typed("Fuse"), c.replace("aa", "b")]),
    c.typed(
        "Sequence",
        decoders=[
            c.typed("Fuse"),
            c.replace("re:^|$", "__x_"),
            c.typed("Strip", content="_", start=3, stop=2),
        ],
    ),
]


@pytest.mark.parametrize("decoder", [None, *DECODERS], ids=lambda d: d and d["type"])
@pytest.mark.mostly_slow
def test_decoder(decoder):
    specials = [c.added("<s>", special=True), c.added("<pad>", special=True)]
    both = Both(c.config(c.wordlevel(TOKENS), decoder=decoder, added_tokens=specials))
    chance = random.Random(0)
    for _ in range(300):
        some = chance.choices(range(len(TOKENS) + 2), k=4)
        both.assert_same_decoding([1, *chance.choices(some, k=chance.randrange(7))])
        if "Strip" not in json.dumps(decoder):  # which panics on an empty string
            both.assert_same_decoding(chance.choices(some, k=chance.randrange(4)))


def test_the_byte_level_decoder_replaces_broken_utf8_like_the_library():
    letters = sorted(json.loads((c.SAMPLES / "gpt2-bytelevel.json").read_bytes())["model"]["vocab"])
    both = Both(c.config(c.wordlevel([x for x in letters if len(x) == 1]), decoder=c.byte_level()))
    chance = random.Random(0)
    for _ in range(1000):
        both.assert_same_decoding(chance.choices(range(90, 257), k=6))


def test_strip_keeps_its_plain_meaning_where_the_library_panics():
    decoder = c.typed("Strip", content="_", start=1, stop=1)
    tokenizer = Tokenizer.from_str(json.dumps(c.config(c.wordlevel(["_", "_a_"]), decoder=decoder)))
    assert tokenizer.decode([1, 2]) == "a"


def test_the_tables_cover_every_type():
    assert {each["type"] for each in POST_PROCESSORS} == {*slots.POST_PROCESSOR.types, "Sequence"}
    assert {each["type"] for each in DECODERS} == {*slots.DECODER.types, "Sequence"}
    assert (len(slots.POST_PROCESSOR.types) + 1, len(slots.DECODER.types) + 1) == (5, 10)
