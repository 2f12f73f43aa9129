"""Faults that have no rule of their own, which the two general checks have to explain."""

from itertools import product

import pytest

from support import configs as c
from support.findings import as_bytes, assert_fix_works, by_code
from support.oracle import Both
from tokenloupe.engine import ModelFolder, Tokenizer, diagnose
from tokenloupe.engine.diagnosis import file_findings, trace_findings
from tokenloupe.engine.text.byte_alphabet import BYTE_OF, to_byte_alphabet

FIRST, SECOND = "/pre_tokenizer/pretokenizers/0", "/pre_tokenizer/pretokenizers/1"
WHITESPACE, PUNCTUATION = c.typed("WhitespaceSplit"), c.typed("Punctuation")
DIGITS = c.typed("Digits", individual_digits=True)
WORDS = ["▁the", "▁cat", "▁sat"]


def splitters(*members):
    return c.typed("Sequence", pretokenizers=list(members))


def normalizers(*members):
    return c.typed("Sequence", normalizers=list(members))


def bert_normalizer(**on):
    off = dict.fromkeys(["clean_text", "handle_chinese_chars", "strip_accents", "lowercase"], False)
    return c.typed("BertNormalizer", **off | on)


def unigram(*entries, **parts):
    scores = dict.fromkeys("▁thecas12", -5.0) | dict.fromkeys([*WORDS, *entries], -2.0)
    defaults = {"pre_tokenizer": c.metaspace(), "decoder": c.metaspace()}
    return c.config(c.unigram(scores), **defaults | parts)


def wordpiece(*entries, longest=100, **parts):
    model = c.wordpiece(["the", "cat", "sat", "a", *entries], longest=longest)
    return c.config(model, **{"pre_tokenizer": WHITESPACE} | parts)


def byte_level(*texts, **parts):
    """Has the merges that build each text from left to right."""
    words = map(to_byte_alphabet, [" the", " cat", " sat", *texts])
    merges = dict.fromkeys(f"{w[:at]} {w[at]}" for w in words for at in range(1, len(w)))
    defaults = {"pre_tokenizer": c.byte_level(), "decoder": c.byte_level()}
    return c.config(c.bpe(BYTE_OF, list(merges)), **defaults | parts)


def added(content, number, **flags):
    return [c.added(content, **flags) | {"id": number}]


# A config, the field, the entries that it costs, and whether there is a fix.
BLOCKED = {
    "digits": (
        unigram("12", "1s", pre_tokenizer=splitters(c.metaspace(), DIGITS)),
        f"{SECOND}/individual_digits",
        ["12"],
        True,
    ),
    "punctuation": (
        unigram("'", "'s", "a's", pre_tokenizer=splitters(c.metaspace(), PUNCTUATION)),
        SECOND,
        ["'s", "a's"],
        False,
    ),
    "fixed length": (
        unigram("▁cats", pre_tokenizer=splitters(c.metaspace(), c.typed("FixedLength", length=4))),
        f"{SECOND}/length",
        ["▁cats"],
        False,
    ),
    "collapsed spaces": (
        unigram(
            "▁▁", normalizer=c.replace("re:[ ▁]+", " "), pre_tokenizer=c.metaspace(split=False)
        ),
        "/normalizer/pattern",
        ["▁▁"],
        False,
    ),
    "second normalizer": (
        unigram("ﬁ", "é", normalizer=normalizers(c.typed("NFD"), c.typed("NFKC"))),
        "/normalizer/normalizers/1",
        ["ﬁ"],
        False,
    ),
    "accents": (
        wordpiece("café", "##é", normalizer=bert_normalizer(clean_text=True, strip_accents=True)),
        "/normalizer/strip_accents",
        ["café", "##é"],
        False,
    ),
    "continuation": (
        wordpiece("中", "##中", normalizer=bert_normalizer(handle_chinese_chars=True)),
        "/normalizer/handle_chinese_chars",
        ["##中"],
        False,
    ),
    "long words": (
        wordpiece("cats", "##ats", "##ts", longest=3),
        "/model/max_input_chars_per_word",
        ["cats", "##ats"],
        False,
    ),
    "phrases": (
        c.config(c.wordlevel(["the", "cat", "the cat"]), pre_tokenizer=WHITESPACE),
        "/pre_tokenizer",
        ["the cat"],
        False,
    ),
    "regex": (byte_level(" the,"), "/pre_tokenizer/use_regex", ["Ġthe,"], False),
    "pattern": (
        byte_level(
            "1234", pre_tokenizer=splitters(c.split(r"re:\d{1,3}"), c.byte_level(use_regex=False))
        ),
        f"{FIRST}/pattern",
        ["1234"],
        False,
    ),
    "added token": (
        unigram("-", "a--", added_tokens=added("--", 15)),
        "/added_tokens/0",
        ["a--"],
        False,
    ),
}


def produced_by_library(file, entries):
    """Returns the entries that the library produces from their text, between any neighbours."""
    library, produced = Both(file).library, set()
    for entry, left, right in product(entries, *[["", " ", "a", "1", "!", "\n", "a "]] * 2):
        text = entry.removeprefix("##").replace("Ġ", " ").replace("▁", " ")
        produced.update(library.encode(left + text + right).tokens)
    return produced & set(entries)


@pytest.mark.parametrize(("file", "field", "entries", "has_fix"), BLOCKED.values(), ids=BLOCKED)
@pytest.mark.mostly_slow
def test_entries_that_never_come_out_are_put_down_to_a_field(file, field, entries, has_fix):
    found = [each for each in diagnose(as_bytes(file)) if each.code.endswith("filtered-out")]
    [finding] = [each for each in found if each.pointer == field]
    ids = Tokenizer.from_bytes(as_bytes(file)).get_vocab(with_added_tokens=False)
    is_list = file["model"]["type"] == "Unigram"
    pointers = {entry: f"/model/vocab/{ids[entry] if is_list else entry}" for entry in ids}
    assert list(finding.pointers[1:]) == [pointers[entry] for entry in entries]
    reported = [e for e in ids if any(pointers[e] in each.pointers for each in found)]
    assert not produced_by_library(file, reported)
    assert (finding.patch is not None) == has_fix
    if has_fix:
        assert produced_by_library(assert_fix_works(file, finding), entries) == set(entries)


@pytest.mark.parametrize(
    "file",
    [
        byte_level("  ", normalizer=c.typed("Strip", strip_left=True, strip_right=True)),
        unigram("at", normalizer=c.replace("re:^at", "x")),
        unigram(pre_tokenizer=splitters(WHITESPACE, c.metaspace())),
        wordpiece("##!", "!", "▁", pre_tokenizer=c.typed("Whitespace")),
        c.config(
            c.bpe(["a", "a</w>", "!", "!</w>"], end_of_word_suffix="</w>"),
            pre_tokenizer=c.typed("Whitespace"),
        ),
    ],
    ids=["stripped", "anchored", "marker added later", "after its own kind", "suffix"],
)
@pytest.mark.mostly_slow
def test_an_entry_that_only_needs_a_neighbour_is_not_reported(file):
    assert not any(code.endswith("filtered-out") for code in by_code(file))


def test_it_is_a_warning_when_much_of_the_vocabulary_is_lost():
    pairs = map("".join, product("thecas", repeat=2))
    file = unigram(*pairs, pre_tokenizer=splitters(c.metaspace(), c.split("re:[a-z]")))
    finding = by_code(file)["vocabulary-filtered-out"]
    assert (finding.severity, finding.pointer) == ("warning", f"{SECOND}/pattern")
    assert "keeps 39 entries" in finding.message


def test_a_unigram_entry_that_loses_to_its_own_pieces_is_found():
    file = unigram()
    file["model"]["vocab"] += [["ate", -15.5], ["tea", -15.0], ["eat", -14.5]]
    assert by_code(file)["entry-outscored"].pointers == ("/model/vocab/13",)
    assert produced_by_library(file, ["ate", "tea", "eat"]) == {"tea", "eat"}


def test_running_the_entries_reports_its_progress():
    job = file_findings(ModelFolder.open(as_bytes(unigram())))
    assert "Running every entry through the pipeline" in {each.task for each in job}


NUMBER = c.replace(r"re:\d+", "<N>")
# A config, a text, the code, the pointer, and whether there is a fix.
CUT = {
    "punctuation in bytes": (
        byte_level(pre_tokenizer=splitters(c.byte_level(), PUNCTUATION)),
        "sí, olá",
        "character-cut",
        SECOND,
        True,
    ),
    "length in bytes": (
        byte_level(pre_tokenizer=splitters(c.byte_level(), c.typed("FixedLength", length=4))),
        "中文",
        "character-cut",
        f"{SECOND}/length",
        False,
    ),
    "regex after the byte normalizer": (
        byte_level(normalizer=c.typed("ByteLevel"), pre_tokenizer=c.typed("Whitespace")),
        "é",
        "character-cut",
        "/pre_tokenizer",
        False,
    ),
    "space left by digits": (
        unigram("▁1", pre_tokenizer=splitters(DIGITS, c.metaspace())),
        "the 1",
        "space-cut",
        FIRST,
        True,
    ),
    "space on the wrong side": (
        byte_level(pre_tokenizer=splitters(c.split(" ", "MergedWithPrevious"), c.byte_level())),
        "the cat",
        "space-cut",
        f"{FIRST}/pattern",
        False,
    ),
    "space removed before Metaspace": (
        unigram(pre_tokenizer=splitters(WHITESPACE, c.metaspace("first"))),
        "the cat",
        "space-cut",
        FIRST,
        True,
    ),
    "space removed before ByteLevel": (
        byte_level(pre_tokenizer=splitters(WHITESPACE, c.byte_level())),
        "the cat",
        "pre-tokenizer-mismatch",
        FIRST,
        True,
    ),
    "space removed by a normalizer": (
        byte_level(normalizer=c.replace(" ", "")),
        "the cat",
        "pre-tokenizer-mismatch",
        "/normalizer/pattern",
        False,
    ),
    "another marker": (
        unigram(pre_tokenizer=c.metaspace(replacement="_")),
        "the cat",
        "pre-tokenizer-mismatch",
        "/pre_tokenizer/replacement",
        True,
    ),
    "mark cut by the regex": (byte_level(), "हिन्दी", "mark-cut", "/pre_tokenizer/use_regex", False),
    "mark cut by a pattern": (
        unigram(pre_tokenizer=splitters(c.metaspace(), c.split(r"re:▁?\p{L}+"))),
        "the\u0301",
        "mark-cut",
        f"{SECOND}/pattern",
        False,
    ),
    "mark dropped by a pattern": (
        unigram(normalizer=c.replace(r"re:e\p{M}+", "é")),
        "the\u0302\u0301",
        "mark-dropped",
        "/normalizer/pattern",
        True,
    ),
    "mark dropped before the file's own NFC": (
        unigram(normalizer=normalizers(c.replace(r"re:e\p{M}+", "é"), c.typed("NFC"))),
        "the\u0302\u0301",
        "mark-dropped",
        "/normalizer/normalizers/0/pattern",
        True,
    ),
    "token for a newline": (
        unigram(normalizer=c.replace("\n", " <nl> "), added_tokens=added("<nl>", 13)),
        "the\ncat",
        "written-token-cut",
        "/added_tokens/0/normalized",
        True,
    ),
    "prepended token": (
        byte_level(normalizer=c.typed("Prepend", prepend="<en>"), added_tokens=added("<en>", 265)),
        "the",
        "written-token-cut",
        "/added_tokens/0/normalized",
        False,
    ),
    "token written after lowercasing": (
        byte_level(
            normalizer=normalizers(c.typed("Lowercase"), NUMBER),
            added_tokens=added("<N>", 265, normalized=True),
        ),
        "the 12",
        "written-token-cut",
        "/normalizer/normalizers/1",
        False,
    ),
}


@pytest.mark.parametrize(("file", "text", "code", "pointer", "has_fix"), CUT.values(), ids=CUT)
@pytest.mark.mostly_slow
def test_a_unit_that_is_cut_or_lost_is_put_down_to_its_step(file, text, code, pointer, has_fix):
    finding = by_code(file, text)[code]
    assert (finding.pointer, finding.patch is not None) == (pointer, has_fix)
    if has_fix:
        assert_fix_works(file, finding, text)
        assert not any(
            f"{verb} {name}" in finding.fix and name in str(file)
            for verb, name in product(["Use the", "Put"], ["Metaspace", "ByteLevel", "NFC"])
        )
    if code != "pre-tokenizer-mismatch":
        tokenizer = Tokenizer.from_bytes(as_bytes(file))
        assert code in {each.code for each in trace_findings(tokenizer, tokenizer.trace(text))}


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (byte_level(pre_tokenizer=splitters(DIGITS, c.byte_level())), "the 12 über  cat"),
        (unigram(pre_tokenizer=splitters(WHITESPACE, c.metaspace())), "the  cat\nsat"),
        (byte_level(added_tokens=added("<x>", 265, rstrip=True)), "the <x> cat"),
        (unigram(normalizer=bert_normalizer(strip_accents=True)), "the\u0302\u0301"),
        (unigram("<N>", normalizer=NUMBER, added_tokens=added("<N>", 13)), "the 12"),
    ],
    ids=["no entry joins them", "marker restored", "rstrip", "accents stripped", "an entry too"],
)
@pytest.mark.mostly_slow
def test_a_cut_that_costs_nothing_or_is_meant_is_not_reported(file, text):
    assert not [code for code in by_code(file, text) if code.endswith(("-cut", "mark-dropped"))]


def test_a_decoder_that_the_file_has_is_not_advised_again():
    file = wordpiece("##s", decoder=c.typed("WordPiece", prefix="@@", cleanup=True))
    assert by_code(file)["decoder-mismatch"].fix.startswith("Set the decoder to")
