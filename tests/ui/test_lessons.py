"""What each lesson says, held to the engine."""

import pytest

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.render import trace_blocks
from tokenloupe.ui.learn import answers
from tokenloupe.ui.learn.lessons import BERT, CTC, GPT2, LESSONS, SIXTEEN_TOKENS, T5
from tokenloupe.ui.state.samples import SAMPLES

OF = {name: Tokenizer.from_file(sample.path) for name, sample in SAMPLES.items()}
bert, gpt2, t5, ctc = OF[BERT], OF[GPT2], OF[T5], OF[CTC]
sixteen = bert.patched(SIXTEEN_TOKENS.patch)

ANSWERS = {
    "ids": "5",
    "normalization": answers.SAME,
    "cuts": "5",
    "bpe": "6",
    "bytes": "4 or more",
    "models": answers.ALL_LOST,
    "special-tokens": "13",
    "decoding": "bok",
    "stumbles": answers.DIFFERENT,
}


def tokens(tokenizer, text):
    return tokenizer.encode(text, add_special_tokens=False).tokens


def normalized(tokenizer, text):
    steps = [step for step in tokenizer.trace(text).steps if step.stage == "normalizer"]
    return steps[-1].output[0].text


def tokenizer_of(demo):
    return sixteen if demo.edit else OF[demo.sample]


@pytest.mark.parametrize("name", LESSONS)
def test_the_engine_answers_with_one_of_the_choices(name):
    lesson = LESSONS[name]
    answer, _ = lesson.ask(tokenizer_of(lesson.demos[lesson.question.demo]))
    assert answer == ANSWERS[name]
    assert answer in lesson.question.choices


@pytest.mark.parametrize("name", LESSONS)
def test_each_demo_has_the_stages_that_it_asks_for(name):
    lesson = LESSONS[name]
    for demo in lesson.demos:
        for text in [lesson.ids] if demo.takes_ids else [lesson.text, *lesson.tries]:
            result = demo.run(tokenizer_of(demo), text, lesson.pair)
            drawn = {row["kind"] for row in trace_blocks.stages("", result, demo.stages)["rows"]}
            assert drawn == set(demo.stages) - {"work", "table"}


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("name", [name for name, each in LESSONS.items() if each.takes_loaded])
def test_a_question_for_any_tokenizer_has_a_choice_for_its_answer(name, sample):
    assert LESSONS[name].ask(OF[sample])[0] in [*LESSONS[name].question.choices, None]


def test_ids():
    encoding = bert.encode(LESSONS["ids"].text)
    assert encoding.tokens == "[CLS] the keep ##er read ##s tokens [SEP]".split()
    assert encoding.ids == [list(bert.document["model"]["vocab"]).index(t) for t in encoding.tokens]
    assert bert.decode(encoding.ids) == LESSONS["ids"].text


def test_normalization():
    text = LESSONS["normalization"].text
    assert normalized(bert, text) == "the ﬁrst resume: x²"
    assert normalized(t5, text) == "The first Résumé: x2"
    assert bert.trace("Café").decoded == normalized(bert, "CAFE") == "cafe"


def test_cuts():
    def cuts(tokenizer, text=LESSONS["cuts"].text):
        trace = tokenizer.trace(text, add_special_tokens=False)
        for word, (start, end) in zip(trace.encoding.word_ids, trace.encoding.spans, strict=True):
            assert trace.pre_tokens.span(word)[0] <= start <= end <= trace.pre_tokens.span(word)[1]
        return " ".join(trace.pre_tokens)

    assert cuts(bert) == "it ' s 3 . 14 , isn ' t it ?"
    assert cuts(gpt2) == "It 's Ġ3 . 14 , Ġisn 't Ġit ?"
    assert cuts(t5) == "▁It's ▁3.14, ▁isn't ▁it?"
    assert cuts(gpt2, "we'll pay $25") == "we 'll Ġpay Ġ$ 25"


def test_bpe():
    *rounds, last = gpt2.trace(LESSONS["bpe"].text).explain(0).rounds()
    assert [symbol.text for symbol in rounds[0].symbols] == list("Ġmorning")
    for each in rounds:
        assert each.ranks[each.winner] == min(rank for rank in each.ranks if rank is not None)
    assert any(each.winner for each in rounds)  # not simply from the left
    assert not any(last.ranks)
    assert tokens(gpt2, " tokens") == ["Ġtokens"]


def test_bytes():
    assert [len(byte_alphabet.to_byte_alphabet(each)) for each in "aé你😀🦊"] == [1, 2, 3, 4, 4]
    assert set(byte_alphabet.BYTE_OF) <= set(gpt2.get_vocab())
    assert [len(tokens(gpt2, each)) for each in "你😀"] == [3, 4]
    assert tokens(gpt2, " ") == ["Ġ"]


def test_models():
    word = LESSONS["models"].text
    assert tokens(bert, word) == ["un", "##b", "##eliev", "##able"]
    assert not any(word[:end] in bert.get_vocab() for end in range(3, len(word) + 1))
    work = t5.trace(word).explain(0)
    assert work.best.score == sum(edge.score for edge in work.best.edges)
    assert work.best.score > max(path.score for path in work.runners_up)
    assert "☃" not in bert.get_vocab()
    assert t5.trace("snow☃man").fates.count("unknown") == 1


def test_special_tokens():
    lesson = LESSONS["special-tokens"]
    short = sixteen.encode(lesson.text, lesson.pair)
    assert (
        " ".join(short.tokens) == "[CLS] the se ##a [SEP] was it ca ##l ##m ? [SEP]" + " [PAD]" * 4
    )
    assert short.type_ids[:12] == [0] * 5 + [1] * 7
    assert short.attention_mask == [1] * 12 + [0] * 4
    long = sixteen.encode(lesson.tries[0], lesson.pair)
    assert len(long) == 16
    assert long.tokens[-7:] == short.tokens[5:12]  # the shorter text is whole


def test_decoding():
    lesson = LESSONS["decoding"]
    assert bert.trace(lesson.text).decoded == "it ' s a cafe, no?"
    assert lesson.demos[1].run(ctc, lesson.ids).decoded == "hello"
    assert lesson.demos[1].run(ctc, lesson.ids.replace(" 0 ", " ")).decoded == "helo"
    assert ctc.id_to_token(0) == "<pad>"
    assert "".join(ctc.id_to_token(int(n)) for n in lesson.question.texts[0].split()) == "bbook"


def test_stumbles():
    berry, number, _, bare, spaced, *sentences = LESSONS["stumbles"].text.split("\n")
    assert "r" not in tokens(gpt2, berry)
    assert tokens(gpt2, number) == ["1", "2", "3", "45"]
    assert tokens(gpt2, bare) != tokens(gpt2, spaced)
    english, *others = (len(tokens(gpt2, each)) for each in sentences)
    assert min(others) > 2 * english
    assert [LESSONS["stumbles"].ask(each)[0] for each in (bert, t5)] == [answers.SAME] * 2
