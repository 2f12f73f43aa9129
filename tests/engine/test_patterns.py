"""Patterns match as in the library, or are refused by name. None silently means something else."""

import json
import random

import pytest

from support import configs as c
from support.patterns import ALPHABET, library_matcher, our_matcher, random_pattern
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.text.patterns import matching

# Where Oniguruma and Python's `regex` part ways, with a text that shows it.
DIFFERENCES = {
    "a\nb\n": r"^ $ \Z \z (?m). \N \R \O",
    "aB ac C": r"a(?i)b|c (?i)\p{Lu} (?i)[\p{Lu}] [a-z&&[^b]] [a[bc]] (?i)[^a]",
    "f g\t²\u200d": r"\h \H \w [\w] \W \b [[:word:]]",
    "12345 1{,}": r"\d{1,3}+ \d{2}+ \d{2}?5 \d{2,1} 1{,} \d{,2} \d++ (?>\d+)5",
    "ß SS ﬆ İ I 'ſ \u212a": r"(?i)ss (?i)ß (?i)st (?i)i (?i:'s) (?i)[ß] (?i)k",
    "a-|~. ٣¿$": r"[+--] [a||] [a~~] [[:digit:]] [[:punct:]] \p{Punct}",
    "pL U0001F600 Q.E": r"\pL \U0001F600 \Q.\E",
    "中é\x1baa": r"\x{4e2d} \e (?<n>a)\k<n> \xc3\xa9 \u4e2d (.)\1+ \p{Han} \p{^L}",
    "baac": r"a* |a a\K \Gb (?<=ba+)c",
    "\U0001e4d0\U000323b0": r"\p{L} \w",  # letters of Unicode 15 and 17; the library has 16
}


@pytest.mark.parametrize(
    ("source", "text"),
    [(s, text) for text, sources in DIFFERENCES.items() for s in sources.split()],
)
def test_a_pattern_matches_as_in_the_library(source, text):
    assert our_matcher(source)(text) == library_matcher(source)(text)


@pytest.mark.parametrize(
    "source",
    [
        *r"(?s). (?a)a (?u)a (?P<n>a) \p{Script=Han} \p{IsHan} [\w-a] \xe9".split(),
        *r"*a ^* a) [a [z-a] (a)\2 (?<=\z) (?<=(?<!a))".split(),
    ],
)
def test_what_the_library_refuses_is_refused(source):
    assert library_matcher(source) is None
    with pytest.raises(TokenizerError):
        our_matcher(source)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (r"\X", "grapheme cluster"),
        ("(?~ab)", "absent operator"),
        (r"(a)\g<1>", "subexpression call"),
        ("(a)?(?(1)b|c)", "conditional"),
        ("(a?)*", "can match nothing"),
        (r"(?i)(a)\1", "backreference under"),
        ("(?<=a*+)b", "possessive repeat"),
        (r"\p{ID_Continue}", "rare property"),
        ("(?:a{9999}){9999}", "this large"),
    ],
)
def test_what_cannot_be_matched_exactly_is_refused_by_name(source, name):
    assert library_matcher(source)
    with pytest.raises(TokenizerError, match=name):
        our_matcher(source)


def test_random_patterns():
    compared = 0
    for seed in range(400):
        chance = random.Random(seed)
        source = random_pattern(chance, depth=1)
        expected = library_matcher(source)
        try:
            actual = our_matcher(source)
        except TokenizerError as error:
            assert expected is None or "will not guess" in str(error), source  # noqa: PT017
            continue
        compared += 1
        for _ in range(20):
            text = "".join(chance.choices(ALPHABET, k=chance.randint(1, 9)))
            assert actual(text) == expected(text), (source, text)
    assert compared > 300


def test_a_runaway_pattern_is_stopped_at_its_pointer(monkeypatch):
    monkeypatch.setattr(matching, "BASE_SECONDS", 0.3)
    tokenizer = Tokenizer.from_str(json.dumps(c.config(pre_tokenizer=c.split("re:(a|aa)+$"))))
    error = tokenizer.trace("a" * 80 + "b").error
    assert error.pointer == "/pre_tokenizer/pattern"
    assert "took too long" in str(error)


def test_a_scan_that_outlasts_its_turn_goes_on_where_it_was(monkeypatch):
    monkeypatch.setattr(matching, "TURN_SECONDS", 0.0005)
    text = "ab 12 " * 3000
    assert our_matcher(r"\w+")(text) == "# " * 6000
