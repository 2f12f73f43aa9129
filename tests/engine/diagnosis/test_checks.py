"""One config for each code that the reported faults do not reach."""

import json

import pytest

from support import configs as c
from support.findings import as_bytes, assert_fix_works, by_code
from support.new_library import NewTokenizer
from support.oracle import Both, library_loads, new_library_loads, outcome
from tokenloupe.engine import Tokenizer, TokenizerError, diagnose
from tokenloupe.engine.diagnosis import CODES
from tokenloupe.engine.text.byte_alphabet import BYTE_OF

BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
FUSE, LOWERCASE = c.typed("Fuse"), c.typed("Lowercase")
WORDPIECE_DECODER = c.typed("WordPiece", prefix="##", cleanup=True)
BERT = c.typed("BertProcessing", cls=["<s>", 1], sep=["</s>", 2])


def model(*more, merges=("a b",), **options):
    return c.bpe(
        ["<unk>", "<s>", "</s>", *"abc ", *more], merges, **{"unk_token": "<unk>"} | options
    )


def config(**parts):
    """Healthy, unless `parts` say otherwise."""
    specials = [
        c.added(t, special=True) | {"id": n} for n, t in enumerate(["<unk>", "<s>", "</s>"])
    ]
    healthy = {"model": model(), "decoder": FUSE, "post_processor": BERT}
    return c.config(**healthy | parts | {"added_tokens": specials + parts.get("added_tokens", [])})


def with_ids(**ids):
    return config(model=model() | {"vocab": model()["vocab"] | ids})


def added(content, number=8, **flags):
    return c.added(content, **flags) | {"id": number}


PREFIXED = model("##b") | {"continuing_subword_prefix": "##"}
TEXT = json.dumps(config())
WORDS = [first + second for first in "acdefghijkl" for second in "acdefghijkl"]
UNIGRAM = {"<s>": 0.0, "</s>": 0.0, "a": -1.0, "b": -1.0, " ": -1.0}
# A code, a config, the pointer, and whether there is a fix.
CASES = [
    ("wrapped-json", f"title\n{TEXT}".encode(), "", True),
    ("wrapped-json", TEXT.encode("utf-16"), "", True),
    ("repeated-key", TEXT.replace('"a": 3', '"a": 4, "a": 3').encode(), "/model/vocab/a", True),
    ("refused-by-library", config(comment="x"), "/comment", True),
    (
        "refused-by-library",
        config(model=model(dropout=0.5), version="2.0"),
        "/model/dropout",
        False,
    ),
    ("invalid-setting", config(normalizer=c.typed("lowercase")), "/normalizer/type", True),
    (
        "invalid-setting",
        config(normalizer=c.typed("Prepend", prepnd="a")),
        "/normalizer/prepend",
        True,
    ),
    (
        "invalid-setting",
        config(pre_tokenizer=c.split("a", "isolate")),
        "/pre_tokenizer/behavior",
        True,
    ),
    (
        "invalid-setting",
        config(pre_tokenizer=c.split("a", invert="False")),
        "/pre_tokenizer/invert",
        True,
    ),
    (
        "invalid-setting",
        config(pre_tokenizer=c.typed("Digits")),
        "/pre_tokenizer/individual_digits",
        True,
    ),
    (
        "invalid-setting",
        config(pre_tokenizer=c.split("re:(")),
        "/pre_tokenizer/pattern/Regex",
        False,
    ),
    ("invalid-setting", config(version=1.0), "/version", True),
    ("invalid-setting", with_ids(a="3"), "/model/vocab/a", False),
    ("invalid-setting", f"[{TEXT}]".encode(), "", False),
    ("unreadable-file", b"[1]", "", False),
    (
        "needs-1.0",
        config(pre_tokenizer=c.typed("Digits")),
        "/pre_tokenizer/individual_digits",
        False,
    ),
    ("needs-1.0", config(version="2.0"), "/version", False),
    (
        "ignored-setting",
        config(model=model(fuse_unk="yes"), version="2.0"),
        "/model/fuse_unk",
        False,
    ),
    (
        "type-ignored",
        config(post_processor=BERT | {"type": "RobertaProcessing"}),
        "/post_processor",
        True,
    ),
    (
        "type-missing",
        config(model={k: v for k, v in model().items() if k != "type"}),
        "/model",
        True,
    ),
    (
        "merge-without-entry",
        config(model=model() | {"vocab": {"a": 0, "ab": 2}}),
        "/model/merges/0",
        True,
    ),
    (
        "merge-malformed",
        config(model=model() | {"merges": ["a b", ["a", "b"]]}),
        "/model/merges/1",
        True,
    ),
    (
        "merge-without-prefix",
        config(model=PREFIXED | {"merges": [["a", "##b"], ["a", "b"]]}),
        "/model/merges/1",
        True,
    ),
    (
        "merge-without-prefix",
        config(model=model() | {"continuing_subword_prefix": "##"}),
        "/model/continuing_subword_prefix",
        True,
    ),
    ("merge-repeated", config(model=model(merges=["a b", "b c", "a b"])), "/model/merges/0", False),
    ("id-shared", with_ids(c=3), "/model/vocab/a", True),
    ("id-gap", with_ids(c=30), "/model/vocab/c", True),
    (
        "entry-repeated",
        config(model=c.unigram(UNIGRAM) | {"vocab": [*c.unigram(UNIGRAM)["vocab"], ["a", -2.0]]}),
        "/model/vocab/3",
        False,
    ),
    ("unknown-token-missing", config(model=c.unigram(UNIGRAM, unk_id=None)), "/model/unk_id", True),
    ("unknown-token-misplaced", config(model=model(unk_token="c")), "/model/unk_token", True),
    ("unknown-token-misplaced", config(model=c.unigram(UNIGRAM, unk_id=3)), "/model/unk_id", True),
    (
        "characters-dropped",
        c.config(c.bpe("ab"), added_tokens=[added("x", 2)]),
        "/model/unk_token",
        True,
    ),
    ("byte-fallback-off", config(model=model(*BYTE_TOKENS)), "/model/byte_fallback", True),
    ("decoder-mismatch", config(model=model(*BYTE_TOKENS, byte_fallback=True)), "/decoder", True),
    ("entry-filtered-out", config(model=model("A"), normalizer=LOWERCASE), "/normalizer", False),
    (
        "entry-never-merged",
        config(model=model(merges=["b c", "a b", "ab c"])),
        "/model/vocab/abc",
        False,
    ),
    ("added-token-repeated", config(added_tokens=[added("<s>", 1)]), "/added_tokens/1", True),
    (
        "added-tokens-alike",
        config(
            normalizer=LOWERCASE,
            added_tokens=[added("<X>", normalized=True), added("<x>", 9, normalized=True)],
        ),
        "/added_tokens/3/normalized",
        True,
    ),
    (
        "template-id",
        config(post_processor=BERT | {"sep": ["</s>", 77]}),
        "/post_processor/sep/1",
        True,
    ),
    ("template-id", config(padding=c.padding(4) | {"pad_token": "<s>"}), "/padding/pad_id", True),
    (
        "template-drops-text",
        config(post_processor=c.template("A", "A")),
        "/post_processor/pair",
        False,
    ),
    ("start-token-not-added", config(post_processor=None), "/post_processor", True),
    ("truncation-fails", config(truncation=c.truncation(4, stride=2)), "/truncation/stride", True),
    (
        "truncation-fails",
        config(truncation=c.truncation(4, 0, "OnlySecond")),
        "/truncation/strategy",
        True,
    ),
    ("batch-padding-saved", config(padding=c.padding()), "/padding", True),
    (
        "affix-mismatch",
        c.config(c.wordpiece(["a", "##a", "##b"], prefix="@@"), decoder=WORDPIECE_DECODER),
        "/model/continuing_subword_prefix",
        True,
    ),
    (
        "affix-mismatch",
        config(model=model(end_of_word_suffix="</w>")),
        "/model/end_of_word_suffix",
        False,
    ),
    (
        "pre-tokenizer-mismatch",
        c.config(c.wordlevel(["the", "cat", "sat"])),
        "/pre_tokenizer",
        True,
    ),
    ("case-mismatch", c.config(c.wordlevel(["a", *WORDS])), "/normalizer", False),
    (
        "case-mismatch",
        c.config(c.wordlevel(map(str.title, WORDS)), normalizer=LOWERCASE),
        "/normalizer",
        False,
    ),
    ("merges-missing", config(model=model(*WORDS)), "/model/vocab/aa", False),
    ("dropout-saved", config(model=model(dropout=0.1)), "/model/dropout", True),
    ("pre-tokenizer-mismatch", config(pre_tokenizer=c.metaspace()), "/pre_tokenizer", False),
    (
        "encoding-fails",
        config(pre_tokenizer=c.typed("FixedLength", length=0)),
        "/pre_tokenizer/length",
        False,
    ),
    (
        "text-removed",
        config(pre_tokenizer=c.split("b", "Removed")),
        "/pre_tokenizer/behavior",
        False,
    ),
    ("text-normalized", config(normalizer=LOWERCASE), "/normalizer", False),
    (
        "marker-not-restored",
        config(model=model("_"), pre_tokenizer=c.metaspace("never", replacement="_")),
        "/pre_tokenizer/replacement",
        False,
    ),
    (
        "insertion-decoded",
        config(post_processor=BERT | {"cls": ["a", 3]}),
        "/post_processor",
        False,
    ),
    (
        "id-decodes-differently",
        config(normalizer=LOWERCASE, added_tokens=[added("<X>", normalized=True), added("<X>")]),
        "/added_tokens/4/normalized",
        False,
    ),
    ("refused-by-1.0", config(pre_tokenizer=c.split("")), "/pre_tokenizer/pattern", False),
    ("releases-differ", config(normalizer=c.replace("", "c")), "/normalizer", False),
    (
        "releases-differ",
        c.config(
            c.bpe(BYTE_OF),
            pre_tokenizer=c.byte_level(),
            decoder=c.byte_level(),
            added_tokens=[added("<é>", 256)],
        ),
        "/decoder",
        False,
    ),
]


def test_the_healthy_config_has_no_error_or_warning():
    assert {each.severity for each in diagnose(as_bytes(config()))} == {"note"}


@pytest.mark.parametrize(
    ("code", "file", "pointer", "has_fix"), CASES, ids=[each[0] for each in CASES]
)
@pytest.mark.mostly_slow
def test_a_fault_gets_its_finding(code, file, pointer, has_fix):
    finding = by_code(file)[code]
    assert finding.pointer == pointer
    assert (finding.patch is not None) == has_fix
    if has_fix:
        assert_fix_works(file, finding)


def test_claims_about_the_library_are_true():
    for code, file, _, _ in CASES:
        if code in (
            "refused-by-library",
            "invalid-setting",
            "merge-malformed",
            "merge-without-prefix",
        ):
            is_new = isinstance(file, dict) and file["version"] == "2.0"
            assert not (new_library_loads if is_new else library_loads)(as_bytes(file).decode())
        elif code in ("needs-1.0", "refused-by-1.0"):
            assert (new_library_loads(file), library_loads(file)) == (
                code == "needs-1.0",
                code != "needs-1.0",
            )
        elif code in ("unknown-token-missing", "truncation-fails", "encoding-fails"):
            example = by_code(file)[code].example
            assert outcome(lambda: Both(file).expected(example)) != "result"  # noqa: B023
        elif code == "releases-differ":
            old, new, example = Both(file).library, NewTokenizer(file), by_code(file)[code].example
            old_ids, new_ids = old.encode(example).ids, new.encode(example)["ids"]
            assert (old_ids, old.decode(old_ids)) != (new_ids, new.decode(new_ids))


def test_a_file_that_will_not_load_gets_all_its_findings_at_once():
    merges = [["a", f"x{n}"] for n in range(500)]
    file = config(
        model=model() | {"merges": merges}, normalizer=c.typed("nfc"), decoder=c.typed("CTC")
    )
    found = diagnose(as_bytes(file))
    assert [each.pointer for each in found] == [
        *("/model/merges/0", "/normalizer/type", "/decoder/pad_token"),
        *("/decoder/word_delimiter_token", "/decoder/cleanup"),
    ]
    assert found[0].count == len(found[0].pointers) == 500


def test_adding_entries_moves_no_id_that_is_in_use():
    file = config(model=model(byte_fallback=True), added_tokens=[added("<x>")])
    result = assert_fix_works(file, by_code(file)["byte-fallback-incomplete"])
    before, after = (Both(each).library.get_vocab() for each in (file, result))
    assert before.items() <= after.items()
    assert sorted(after.values()) == list(range(len(after)))


def test_a_tokenizer_and_its_bytes_get_the_same_findings():
    data = b"title\n" + as_bytes(with_ids(c=30))
    assert diagnose(Tokenizer.from_bytes(data), "x") == diagnose(data, "x")


@pytest.mark.parametrize("arguments", [("tokenizer.json",), (b"{}", 5), (b"{}", "\ud800")])
def test_bad_arguments_get_a_message(arguments):
    with pytest.raises(TokenizerError):
        diagnose(*arguments)


def test_the_manual_lists_every_code():
    from tokenloupe.scripts.list_findings import PAGE, with_table

    page = PAGE.read_text(encoding="utf-8")
    assert page == with_table(page), "run scripts/list_findings.py"
    assert all(f"`{code}`" in page for code in CODES)


def test_layout_2_may_mix_the_spellings_of_merges():
    model = c.bpe(["a", "b", "ab"]) | {"merges": [["a", "b"], "b a"]}
    codes = [each.code for each in diagnose(json.dumps(c.layout_2(model)).encode())]
    assert "merge-malformed" not in codes
    assert [code for code in codes if code.startswith("merge")]


def test_a_prefix_that_would_be_cut_inside_a_character_does_not_load():
    """The library aborts the process on this file, so it is not run here."""
    file = c.config(c.bpe(["a", "aé", "a\ufffd"], continuing_subword_prefix="##"))
    file["model"]["merges"] = [["a", "aé"]]
    assert list(by_code(file)) == ["merge-without-prefix"]


@pytest.mark.parametrize(("ids", "tokens"), [([3, 3], ["[SEP]"]), ([3], ["[SEP]", "x"]), ([3], [])])
def test_a_template_inserts_its_ids_however_many_tokens_it_lists(ids, tokens):
    file = json.loads((c.SAMPLES / "bert-wordpiece.json").read_bytes())
    file["post_processor"]["special_tokens"]["[SEP]"] |= {"ids": ids, "tokens": tokens}
    tokenizer, library = Tokenizer.from_bytes(as_bytes(file)), Both(file).library
    assert tokenizer.encode("the").ids == [2, 91, *ids]
    ours, theirs = tokenizer.encode("the", "cat"), library.encode("the", "cat")
    for name in ("ids", "type_ids", "offsets", "sequence_ids", "special_tokens_mask"):
        assert getattr(ours, name) == getattr(theirs, name)
    assert len(ours.tokens) == len(ours.ids) != len(theirs.tokens)
    finding = by_code(file)["template-tokens-miscounted"]
    assert finding.pointer == "/post_processor/special_tokens/[SEP]/ids"
