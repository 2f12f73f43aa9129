"""What each lesson says, held to the engine."""

from itertools import pairwise

import pytest

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.render import trace_blocks
from tokenloupe.render.slides import prose
from tokenloupe.ui.learn import answers, exercises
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
    "languages": answers.OVER_TWICE,
    "chat-templates": "4",
    "training-wordpiece": "ox",
    "training-unigram": "▁sea",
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
    tokenizer = None if lesson.exercise else tokenizer_of(lesson.demos[lesson.question.demo])
    answer = lesson.ask(tokenizer).choice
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


def test_cuts_shows_the_normalizer_that_causes_some():
    text = "東京タワー is tall"
    assert normalized(bert, text) == " 東  京 タワー is tall"
    assert list(bert.trace(text).pre_tokens) == ["東", "京", "タワー", "is", "tall"]
    shown = []
    for demo in LESSONS["cuts"].demos:
        trace = demo.run(OF[demo.sample], text)
        block = trace_blocks.stages("", trace, demo.stages, if_changed=demo.if_changed)
        shown.append("normalizer" in [row["kind"] for row in block["rows"]])
    assert shown == [True, False, False]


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
    models = [OF[demo.sample].document["model"]["type"] for demo in LESSONS["models"].demos]
    assert models == ["BPE", "WordPiece", "Unigram"]
    assert tokens(gpt2, word) == ["un", "believ", "able"]
    assert gpt2.trace("snow☃man").decoded == "snow☃man"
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
    berry, number, _, bare, spaced, capital = LESSONS["stumbles"].text.split("\n")
    assert "r" not in tokens(gpt2, berry)
    assert tokens(gpt2, number) == ["1", "2", "3", "45"]
    assert tokens(gpt2, bare) != tokens(gpt2, spaced)
    assert tokens(gpt2, bare) != tokens(gpt2, capital)
    assert [LESSONS["stumbles"].ask(each)[0] for each in (bert, t5)] == [answers.SAME] * 2


def test_languages():
    english, german, *others = (len(tokens(gpt2, s)) for s in LESSONS["languages"].text.split("\n"))
    assert english < german < min(others)
    assert min(others) > 2 * english
    assert [len(each.encode()) for each in "aМ海"] == [1, 2, 3]
    ((_, cost),) = trace_blocks.lines([bert.trace("Море", add_special_tokens=False)])["lines"]
    assert cost == "4 characters, 1 token, 4 characters lost"


NEITHER = "not byte-level, and has no byte fallback"
ALL_BYTES = "byte-level, and has all 256 bytes"
# By sample: what lesson 5 calls it, its tokens for the fox, and the reason that it gives.
BYTE_CLAIMS = {
    "code-bpe": (NEITHER, "", "drops it."),
    BERT: (NEITHER, "[UNK]", "gives 1 unknown token."),
    GPT2: (ALL_BYTES, "ð Ł ¦ Ĭ", "joins none of them."),
    "llama-bytefallback": (
        "with byte fallback",
        "▁ <0xF0> <0x9F> <0xA6> <0x8A>",
        "a token for each byte. The space that it puts before the text takes one more token.",
    ),
    T5: (
        NEITHER,
        "▁ 🦊",
        "1 unknown token. The space that it puts before the text takes one more token.",
    ),
    "chess-wordlevel": (NEITHER, "<unk>", "gives 1 unknown token."),
    "bytelevel-no-merges": ("only 35 of the 256", "[UNK] [UNK] [UNK] [UNK]", "4 unknown tokens."),
    CTC: (NEITHER, "<unk>", "gives 1 unknown token."),
    "chat": (ALL_BYTES, "ð Ł ¦ Ĭ", "joins none of them."),
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_bytes_holds_for_each_sample(sample):
    lesson, tokenizer, (kind, fox, reason) = LESSONS["bytes"], OF[sample], BYTE_CLAIMS[sample]
    assert kind in lesson.observe(tokenizer)
    assert tokens(tokenizer, "🦊") == fox.split()
    assert lesson.ask(tokenizer).why.endswith(reason)
    keeps_all = kind in (ALL_BYTES, "with byte fallback")
    assert (not tokenizer.trace(lesson.text).fates.losses) == keeps_all


@pytest.mark.parametrize("sample", SAMPLES)
def test_stumbles_holds_for_each_sample(sample):
    lesson, tokenizer = LESSONS["stumbles"], OF[sample]
    digits = [each.lstrip("▁") for each in tokens(tokenizer, "12345")]
    if "".join(digits) != "12345":
        expected = "cannot spell"
    else:
        expected = "each digit" if digits == list("12345") else "groups"
    assert expected in lesson.observe(tokenizer)

    bare, spaced = tokens(tokenizer, "lamp"), tokens(tokenizer, " lamp")
    answer = lesson.ask(tokenizer)
    assert (answer.choice == answers.SAME) == (bare == spaced) == ("drops the space" in answer.why)
    assert ("a token of its own" in answer.why) == (spaced[0] in "▁Ġ|")
    assert ("part of a token" in answer.why) == (spaced[0] == "Ġla")


@pytest.mark.parametrize("sample", SAMPLES)
def test_languages_holds_for_each_sample(sample):
    lesson, tokenizer = LESSONS["languages"], OF[sample]
    english, russian = (len(tokens(tokenizer, text)) for text in lesson.question.texts)
    answer = lesson.ask(tokenizer)
    assert answer.why.startswith(f"English takes {english} tokens, and Russian {russian}.")
    is_spelled = sample in (GPT2, "llama-bytefallback", "chat")
    assert ("spells in bytes" in answer.why, "loses" in answer.why) == (is_spelled, not is_spelled)
    assert (answer.choice == answers.OVER_TWICE) == is_spelled


def test_the_reasons_for_a_vocabulary_that_knows_the_texts():
    entries = ["▁🦊", "▁12345", "▁Доброе", "▁утро"]
    rich = t5.patched(
        [{"op": "add", "path": "/model/vocab/-", "value": [e, -1.0]} for e in entries]
    )
    assert LESSONS["bytes"].ask(rich).why.endswith("one entry for all of it.")
    assert "one token for" in LESSONS["stumbles"].observe(rich)
    answer = LESSONS["languages"].ask(rich)
    assert (answer.choice, "No bytes are needed" in answer.why) == (answers.NO_MORE, True)


def test_chat_templates():
    chat = exercises.chat("Hi")
    assert chat.text.endswith("<|turn|>user\nHi<|end|>\n<|turn|>assistant\n")
    masked = [n for n, mask in zip(chat.encoding.ids, chat.assistant_mask, strict=True) if mask]
    assert chat.format.tokenizer.decode(masked, skip_special_tokens=False) == "Yes, it is.<|end|>"
    assert "<|end|>" in chat.format.stop_tokens
    assert answers.end_tokens(chat) == "3"


def test_training_wordpiece():
    lesson = LESSONS["training-wordpiece"]
    first = exercises.wordpiece(*lesson.question.texts)["likelihood"].steps[0]
    assert first.candidates[0] == ("o", "##x", 1, 1, 1)
    assert first.most_frequent[0] == ("i", "##n", 3, 4, 3)
    for text in lesson.texts:
        trainings = exercises.wordpiece(text)
        likely, frequent = (trainings[s].steps[0].candidates[0] for s in ("likelihood", "count"))
        assert likely.occurrences < frequent.occurrences
        assert "merges" not in trainings["likelihood"].tokenizer().document["model"]


def test_training_unigram():
    lesson = LESSONS["training-unigram"]
    for text in lesson.texts:
        steps = exercises.unigram(text).steps
        assert any(step.losses for step in steps)
        assert set(text) - {" "} <= set(steps[-1].probabilities)
        for before, after in pairwise(steps):
            removed = set(before.probabilities) - set(after.probabilities)
            assert removed == {each.piece for each in before.losses[: len(removed)]}
            assert removed or after.log_likelihood >= before.log_likelihood - 1e-9
    seed, *_, last = exercises.unigram(*lesson.question.texts).steps
    assert seed.probabilities["▁se"] > seed.probabilities["▁sea"]
    assert last.expected_counts["▁sea"] > 3.6  # of its 4 occurrences


@pytest.mark.parametrize("text", ["a", "<unk> <unk>", "▁▁ a▁b a▁b", "ab " * 400])
@pytest.mark.parametrize("name", [name for name, each in LESSONS.items() if each.exercise])
def test_an_exercise_takes_an_odd_text(name, text):
    exercise = LESSONS[name].exercise
    result = exercise.run(text)
    assert all(draw(result) for draw in exercise.views.values())


def test_a_slide_has_all_the_words_of_a_lesson():
    assert prose("A **b** `c*`\n\nd * e")["paragraphs"] == [
        [("span", "A "), ("strong", "b"), ("span", " "), ("code", "c*")],
        [("span", "d "), ("span", "* e")],
    ]
    for lesson in LESSONS.values():
        words = "\n\n".join("".join(t for _, t in p) for p in prose(lesson.body)["paragraphs"])
        assert words == lesson.body.replace("**", "").replace("`", "")
