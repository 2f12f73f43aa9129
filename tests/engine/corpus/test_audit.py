"""An audit's counts, held against the library and against worked examples."""

import json
import pickle
import random
from collections import Counter

import pytest
import tokenizers

from support import configs as c
from support.chat import MARKED, SAMPLE, UNMARKED, says, with_json, with_template
from support.length import IS_LONG
from support.oracle import library_loads, outcome
from support.pipelines import Generator
from support.published import MORE, SOURCES
from support.texts import mixed_cases
from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.corpus import ReadOptions, Subject, audit, audit_job, built_in_corpus, rows
from tokenloupe.engine.corpus.records import Lengths
from tokenloupe.engine.files import File
from tokenloupe.engine.jobs import Pool, finish

TEXTS = [*built_in_corpus().rows, *filter(None, (case[0] for case in mixed_cases(60)))]
PIECES = c.config(
    c.wordpiece(["a", "b", "##a", "##b"]),
    pre_tokenizer=c.typed("WhitespaceSplit"),
    normalizer=c.replace("-", ""),
    post_processor=c.template("<s> A"),
    decoder=c.typed("WordPiece", prefix="##", cleanup=False),
)
LETTERS = c.config(c.bpe("abz- "), decoder=c.typed("Fuse"))


def folder_of(config):
    return ModelFolder.open(json.dumps(config).encode())


def audited(records, *folders, group_by=None, **options):
    file = File("a.jsonl", "\n".join(map(json.dumps, records)).encode())
    subjects = [Subject(str(at), folder) for at, folder in enumerate(folders)]
    return finish(audit(file, subjects, ReadOptions(group_by=group_by), **options))


def assert_equals_the_library(result, library, texts):
    library.no_truncation()
    library.no_padding()
    own = [library.encode(text, add_special_tokens=False).ids for text in texts]
    lengths = Counter(len(library.encode(text)) for text in texts)
    used = Counter(each for ids in own for each in ids)
    assert (result.total.rows, result.total.tokens) == (len(texts), used.total())
    assert result.token_counts == used
    assert result.lengths.rows == lengths
    assert result.unused_entries == len(set(library.get_vocab().values()) - set(used))
    decoded = [library.decode(ids, skip_special_tokens=False) for ids in own]
    assert result.changed_rows == sum(map(str.__ne__, decoded, texts))
    excess = [max(length - result.limit.tokens, 0) for length in lengths.elements()]
    assert (result.rows_over_limit, result.tokens_cut) == (sum(map(bool, excess)), sum(excess))


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES if IS_LONG or MORE else SOURCES[0:4:3], ids=str)
def test_published_tokenizers(source, hub_file):
    path = hub_file(source) if isinstance(source, str) else source
    [result] = audited(TEXTS, ModelFolder.open(path.read_bytes()), max_length=20).tokenizers
    library = tokenizers.Tokenizer.from_file(str(path))
    assert_equals_the_library(result, library, TEXTS)
    whole = sum(len(library.encode(text)) for text in TEXTS)
    library.enable_truncation(20)
    assert result.tokens_cut == whole - sum(len(library.encode(text)) for text in TEXTS)


def generated(seed):
    """Returns a pipeline with texts, or None if the library does not run it."""
    generator = Generator(random.Random(seed))
    config = generator.config() | {"truncation": None, "padding": None}
    texts = [text for text in (generator.text() for _ in range(12)) if text]
    if not library_loads(config) or config["model"].get("dropout"):
        return None
    library = tokenizers.Tokenizer.from_str(json.dumps(config))

    def check():
        for text in texts:
            ids = library.encode(text, add_special_tokens=False).ids
            library.decode(ids, skip_special_tokens=False)
            library.encode(text)

    if outcome(check) != "result":
        return None
    bare = config | {"post_processor": None}
    without = tokenizers.Tokenizer.from_str(json.dumps(bare))
    # A template that repeats or omits the text would hide which tokens are the text's own.
    if any(
        library.encode(it, add_special_tokens=False).ids != without.encode(it).ids for it in texts
    ):
        return bare, without, texts
    return config, library, texts


@pytest.mark.slow
def test_generated_pipelines():
    cases = list(filter(None, map(generated, range(2000 if IS_LONG else 60))))
    assert len(cases) > 20
    for config, library, texts in cases:
        [result] = audited(texts, folder_of(config), max_length=12).tokenizers
        assert_equals_the_library(result, library, texts)


@pytest.mark.slow
def test_the_result_depends_on_neither_the_workers_nor_the_batches(monkeypatch):
    paths = [c.SAMPLES / f"{name}.json" for name in ("bert-wordpiece", "gpt2-bytelevel")]
    folders = list(map(ModelFolder.open, paths))
    expected = audited(TEXTS, *folders, max_length=20).to_dict("Latin")
    monkeypatch.setattr(rows, "BATCH_CHARACTERS", 300)
    for workers in (1, 2, 8):
        with Pool(workers) as pool:
            result = audited(TEXTS, *folders, max_length=20, pool=pool)
        assert pickle.loads(pickle.dumps(result)).to_dict("Latin") == expected
        for each, path in zip(result.tokenizers, paths, strict=True):
            assert_equals_the_library(each, tokenizers.Tokenizer.from_file(str(path)), TEXTS)


def test_each_lost_character_has_its_count_and_a_row():
    [result] = audited(["ab", "", "a-b -", "b az zz"], folder_of(PIECES)).tokenizers
    assert [(*loss[:4], *loss.example[:3]) for loss in result.losses] == [
        ("z", "unknown", 3, True, 4, "b az zz", 3),
        ("-", "dropped", 2, True, 3, "a-b -", 1),
        ("a", "unknown", 1, False, 4, "b az zz", 2),
    ]
    assert result.total == (3, 14, 7, 4, 2, 2, 0)
    assert (result.unknown_tokens, result.changed_rows) == (2, 2)
    assert [(*row.example[:3], row.decoded) for row in result.changed[:1]] == [(3, "a-b -", 1, "b")]
    assert (*result.costly_words[0][:3], result.costly_words[0].example.row) == ("ab", 2, 2, 1)
    assert [each.token for each in result.unused] == ["##a"]


def test_an_example_from_a_long_row_is_the_part_round_the_character():
    [result] = audited(["a " * 2000 + "z" + " b" * 2000], folder_of(PIECES)).tokenizers
    example = result.losses[0].example
    assert (example.text[example.position], len(example.text), example.is_part) == ("z", 600, True)


def test_a_cell_that_loses_text_never_wins():
    records = [{"text": "ab ab", "lang": "x"}, {"text": "zzzz", "lang": "y"}]
    result = audited(records, folder_of(PIECES), folder_of(LETTERS), group_by="lang")
    assert result.group_names == ["x", "y"]
    figures = {
        group: [(it.counts.tokens, it.relative_cost, it.is_best) for it in result.cells(group, "x")]
        for group in ("x", "y")
    }
    assert figures == {
        "x": [(4, 1, True), (5, 1, False)],
        "y": [(1, 0.25 / 0.8, False), (4, 1, True)],
    }
    assert [cell.is_best for cell in result.cells(None, "x")] == [False, True]


def test_a_row_that_fails_is_counted_apart(monkeypatch):
    failing = folder_of(PIECES | {"model": PIECES["model"] | {"unk_token": "?"}})
    [result] = audited(["a b", "z", "\ud800", "a" * 1_000_001], failing).tokenizers
    assert result.total == (4, 3, 2, 0, 0, 0, 3)
    assert [row.example.row for row in result.failures] == [2, 3, 4]
    assert "surrogate" in result.failures[1].error
    assert "1,000,001 characters" in result.failures[2].error
    assert (result.lengths.rows, result.changed_rows) == ({3: 1}, 0)
    json.dumps(result.to_dict(), ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("setting", "truncation", "given", "limit"),
    [
        (8, 5, 3, (3, "max_length")),
        (8, 5, None, (8, "model_max_length")),
        (1e30, 5, None, (5, "truncation")),
        (10**30, None, None, None),
        ("8", None, None, None),
    ],
)
def test_the_limit(setting, truncation, given, limit):
    folder = folder_of(LETTERS | {"truncation": truncation and c.truncation(truncation)})
    folder = with_json(folder, "tokenizer_config.json", model_max_length=setting)
    [result] = audited(["a" * 9], folder, max_length=given).tokenizers
    assert (result.limit and result.limit[:2], result.total.tokens) == (limit, 9)


def test_percentiles_and_the_histogram():
    lengths = Lengths({**dict.fromkeys(range(1, 100), 1), 5000: 1})
    assert [lengths.percentile(each) for each in (0, 50, 99, 100)] == [1, 50, 99, 5000]
    assert lengths.histogram(2) == [(0, 50, 50), (51, 100, 49), (101, 5000, 1)]
    assert Lengths({0: 2, 2: 1}).histogram() == [(0, 1, 2), (2, 2, 1)]


@pytest.mark.parametrize("template", [MARKED, UNMARKED], ids=["marked", "inferred"])
def test_conversations(template):
    folder = with_template(template)
    rows = [says("Hi", "Yes"), says("a long question " * 9, "No"), says("Alone")]
    chats = [folder.chat(each) for each in rows]
    limit, masks = len(chats[0].encoding), [chat.assistant_mask for chat in chats]
    records = [{"messages": each} for each in (*rows, [{"from": "human"}])]
    [result] = audited(records, folder, max_length=limit).tokenizers
    assert result.total.tokens == sum(len(chat.encoding) for chat in chats)
    assert result.total.characters == sum(len(it["content"]) for row in rows for it in row)
    assert result.answers[:4] == (sum(map(sum, masks)), sum(masks[1]), 1, 1)
    assert result.loss_share == result.answers.tokens / result.total.tokens > 0
    assert result.answers.examples[0][:2] == (2, chats[1].text)
    assert 'Rename "from"' in result.failures[0].error
    cuts_start = with_json(folder, "tokenizer_config.json", truncation_side="left")
    assert audited(records, cuts_start, max_length=limit).tokenizers[0].answers.rows_cut_off == 0


def test_conversations_need_a_template():
    with pytest.raises(TokenizerError, match="and 1 has no chat template"):
        audited([{"messages": says("Hi")}], SAMPLE, folder_of(LETTERS))
    with pytest.raises(TokenizerError, match=r"which 0 cannot render.*syntax error at line 1"):
        audited([{"messages": says("Hi")}], with_template("{% if %}"))


def test_progress_rises_and_closing_the_job_stops_the_counting(monkeypatch):
    monkeypatch.setattr(rows, "BATCH_CHARACTERS", 20_000)
    monkeypatch.setattr(rows, "HEAD_ROWS", 1)
    arguments = (
        File("a.txt", (b"ab" * 500 + b"\n") * 100),
        [Subject("", folder_of(LETTERS))],
        ReadOptions(),
    )
    steps = list(audit(*arguments))
    assert (steps[-1].task, steps[-1].done) == ("Counted 100 rows", steps[-1].total)
    counted, tally = [], audit_job.tally_batch
    monkeypatch.setattr(audit_job, "tally_batch", lambda *it: counted.append(1) or tally(*it))
    job = audit(*arguments)
    reading, loading = next(job), next(job)
    assert loading.task.startswith("Loading the tokenizers")
    assert (reading.done, loading.done, counted) == (0, 0, [])
    first_batch = next(job)
    job.close()
    assert len(counted) == 1
    assert [each.done for each in steps] == sorted(each.done for each in steps)
    assert 0 < first_batch.done < steps[-1].total / 2
