"""Every record gives the same results after pickling, also in a fresh process."""

import json
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest

from support.configs import ROOT, SAMPLES, added, config, padding, split, truncation, wordlevel
from tokenloupe.engine import ModelFolder, Tokenizer, TokenizerError, compare, diagnose
from tokenloupe.engine.comparison import compare_configs, compare_corpus, find_distinguishing_text
from tokenloupe.engine.jobs import finish

TEXT = "Héllo <s> the cat sat, ﬁne 123 中😀\n"
FAULTS = sorted((ROOT / "tests" / "faults").glob("*/broken.json"))
FILES = {path.stem: path for path in sorted(SAMPLES.glob("*.json"))}
FILES |= {path.parent.name: path for path in FAULTS}
LAYOUTS = pytest.mark.parametrize("layout", ["1.0", "2.0"])


def round_trip(value):
    return pickle.loads(pickle.dumps(value))


def opened(name, layout):
    folder = ModelFolder.open(FILES[name].read_bytes())
    if folder.document is None:
        return folder
    return folder.patched([{"op": "add", "path": "/version", "value": layout}])


@pytest.fixture(scope="module")
def in_fresh_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


@LAYOUTS
@pytest.mark.parametrize("name", FILES)
@pytest.mark.slow
def test_folders_and_traces(name, layout, in_fresh_process):
    folder, case = opened(name, layout), FILES[name].with_name("case.json")
    text = json.loads(case.read_bytes())["text"] if case.exists() else TEXT
    findings = diagnose(folder, text)  # first, so that the caches are full when it is pickled
    assert in_fresh_process(diagnose, folder, text) == findings
    copy = round_trip(folder)
    assert (copy.to_str(), copy.problems) == (folder.to_str(), folder.problems)
    if folder.loaded:
        expected = folder.tokenizer.trace(text, "a pair")
        trace = in_fresh_process(Tokenizer.trace, folder.tokenizer, text, "a pair")
        assert trace.encoding == expected.encoding
        assert trace.to_dict(explain=True) == expected.to_dict(explain=True)
        if trace.decoding:
            assert round_trip(trace.decoding).to_dict() == trace.decoding.to_dict()
            work = [trace.explain(index) for index in range(len(trace.pre_tokens))]
            assert round_trip(work) == work


@LAYOUTS
@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.json")), ids=lambda path: path.stem)
def test_overflow_that_is_not_computed_yet(path, layout):
    settings = {"/truncation": truncation(12, stride=1), "/padding": padding(16)}
    patch = [{"op": "add", "path": key, "value": value} for key, value in settings.items()]
    encoding = opened(path.stem, layout).patched(patch).tokenizer.encode("e4 the cat " * 9, "e4")
    copy = round_trip(encoding)
    assert copy.to_dict() == encoding.to_dict()
    assert copy.overflowing or layout == "2.0"


@LAYOUTS
@pytest.mark.slow
def test_comparisons(layout, in_fresh_process):
    a, b = opened("gpt2-bytelevel", "1.0").tokenizer, opened("code-bpe", layout).tokenizer
    assert in_fresh_process(compare, a, b, TEXT).to_dict() == compare(a, b, TEXT).to_dict()
    for job, arguments in [
        (compare_configs, ()),
        (compare_corpus, ([TEXT, "the cat"],)),
        (find_distinguishing_text, ()),
    ]:
        result = finish(job(round_trip(a), round_trip(b), *arguments))
        assert round_trip(result).to_dict() == finish(job(a, b, *arguments)).to_dict()


@pytest.mark.slow
def test_errors_keep_their_problems(in_fresh_process):
    text = json.dumps(config(normalizer={"type": "NFX"}, decoder=3))
    with pytest.raises(TokenizerError) as caught:
        in_fresh_process(Tokenizer.from_str, text)
    assert [problem.pointer for problem in caught.value.problems] == [
        "/normalizer/type",
        "/decoder",
    ]

    failure = opened("unk-token-not-in-vocab", "1.0").tokenizer.trace("☃").failure
    copy = round_trip(failure)
    assert (copy.span, copy.label) == ((0, 1), failure.label)
    assert copy.error.problems == failure.error.problems


def test_numbers_keep_their_digits():
    text = '{"model":{"type":"Unigram","unk_id":0,"vocab":[["a",-1.50e0]]}}'
    assert round_trip(Tokenizer.from_str(text)).to_str() == text


@LAYOUTS
def test_a_small_tokenizer_leaves_the_unicode_tables_behind(layout):
    document = config(
        wordlevel(["a"]),
        normalizer={"type": "NFKC"},
        pre_tokenizer=split(r"re:\p{L}+|\w+"),
        added_tokens=[added("<x>", single_word=True)],
    )
    tokenizer = Tokenizer(document | {"version": layout})
    tokenizer.encode(TEXT + "<x>")
    assert len(pickle.dumps(tokenizer)) < 8000
    copy = round_trip(tokenizer).pipeline
    assert copy.dialect is tokenizer.pipeline.dialect
    assert copy.normalizers[0].component.unicode is copy.dialect.unicode


def test_a_long_added_token():
    token = "x" * 3000
    tokenizer = Tokenizer(config(wordlevel(["a"]), added_tokens=[added(token)]))
    expected = tokenizer.encode(token)
    assert round_trip(tokenizer).encode(token) == expected
