"""What an entry's details say about its own text."""

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.vocabulary import VocabularyIndex, token_details
from tokenloupe.render.vocabulary import VocabularyDrawer
from tokenloupe.ui.state.samples import SAMPLES


def round_trip(tokenizer, entry):
    index = VocabularyIndex.of(tokenizer)
    drawer = VocabularyDrawer(tokenizer, index, False, None)
    facts, *_ = drawer.details(index.stored.index(entry), token_details(tokenizer, entry))
    parts = dict(facts["facts"])["Round trip"]
    return "".join(p if isinstance(p, str) else p["text"].replace("\x01", "") for p in parts)


def test_a_piece_that_continues_a_word_has_no_text_to_show():
    bert = Tokenizer.from_file(SAMPLES["bert-wordpiece"].path)
    assert token_details(bert, "##ing").own_text is None
    assert round_trip(bert, "##ing") == "Not applicable: it occurs only after the start of a word."
    assert token_details(bert, "the").own_text.text == "the"


def test_a_fallback_byte_is_told_apart_from_the_entry_that_looks_like_it():
    llama = Tokenizer.from_file(SAMPLES["llama-bytefallback"].path)
    plain = llama.patched([{"op": "add", "path": "/normalizer", "value": None}])
    assert round_trip(plain, "<0x0A>") == "↵ encodes to it."
    with_newline = plain.patched([{"op": "add", "path": "/model/vocab/\n", "value": 900}])
    message = "↵ needs no fallback byte, since the vocabulary has ↵ ID 900."
    assert round_trip(with_newline, "<0x0A>") == message
