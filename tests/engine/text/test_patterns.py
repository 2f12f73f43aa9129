"""Patterns match as in the library, or are refused by name. None silently means something else."""

import json

import pytest

from support import configs as c
from support.length import IS_LONG
from support.patterns import (
    SYNTAXES,
    library_matcher,
    our_matcher,
    outcome,
    random_outcomes,
)
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.text.patterns import (
    FancyRegex,
    Oniguruma,
    PartialOniguruma,
    Pattern,
    matching,
)

OLD, NEW = [Oniguruma], [FancyRegex, PartialOniguruma]
TEXTS = ["a\nb\r\n\n", "aB ac C", "aabab 12.5", "ß SS ſt ﬆ ﬃ FFI", "f <g>\t²\u200dé", "a-]^&~:\b|"]


def each_syntax(rows):
    return [(syntax, *row) for syntaxes, *row in rows for syntax in syntaxes]


def each_source(rows):
    return [(syntax, s) for syntax, sources in each_syntax(rows) for s in sources.split()]


ALIKE = [
    (SYNTAXES, r"\N \O \R \Z (?i)[^a] (?i)ffi (?i)ſT (?i)ﬃ ((?i)a)b (?:(?i)a)b []a] [a-b-c]"),
    (SYNTAXES, r"\d+\.?\d\d* (?:aa*(?:ba+)?)+"),
    (SYNTAXES, r"(\s*)+ (?:a?)*b (a*)*+b (?:\d*){2,} (?:a?){0} a*b?a* \s*,?\s* (?<=^|\s)."),
    (NEW, r"(?s-m:^.) (?U)a+ (?U)a+? a+?+b a{2}{1} {1} \u{e9} (?P<n>a)(?P=n) (?<n>a)\1 (?i-)a"),
    (NEW, r"[--a] [+--] []-a] [a&&&b] [\h-z] [[:foo:]] [\b\A] (?i)[^\P{Lu}] (?i)[a-z--B]"),
    (NEW, r"\p{sc=Latin} \p{gc:Nd} \p{Is_Latin} \P{^Nd} \p{Graph} [\p{Blank}a] a\K|b"),
    ([FancyRegex], r"\b{start} \b{end} \b{start-half} \b{end-half} \> (?m)^ []\w]"),
    ([PartialOniguruma], r"a** a{1}{2} a{2,1}?b (?m)^ (?-m)$ [\W-a] (?<=^) (?<!^) (?<=^|ab)"),
]


@pytest.mark.parametrize(("syntax", "source"), each_source(ALIKE))
@pytest.mark.mostly_slow
def test_a_corner_of_the_syntax_matches_as_in_the_library(syntax, source):
    assert outcome(source, syntax, TEXTS) == "alike"


INVALID = [
    (SYNTAXES, r"*a a) (a [a [z-a] (a)\2 (?a)a \p{Nonsense} \p{L (?#a"),
    (OLD, r"^* (?<=\z) (?<=(?<!a)) (?:a|^)? (?<=a*b?) (?<!c|a?b?) [a-\d]"),
    (NEW, r"\141 \cA \x6 \x{d800} [\N] (?-u)a (?) (?=a)* (?<=a++) (?<=(a+))\1 \p{XDigit} \p{IsC}"),
    (NEW, r"[\d-a] [a-\d] \p{sc=Lu} \p{gc=Latin} \w{1,250} (?<=\w{1,60}) .{11000} a{0,150000}"),
    (NEW, "(" * 64 + "a" + ")" * 64 + " [a" + "&&a" * 250 + "] a" + "{1}" * 6 + "*+*"),
    ([FancyRegex], r"a** (?i)* \b{x}"),
    ([PartialOniguruma], r"^* (?#\b)a"),
]


@pytest.mark.parametrize(("syntax", "source"), each_source(INVALID))
def test_what_the_library_refuses_is_refused(syntax, source):
    assert outcome(source, syntax, TEXTS) == "both refuse"


UNSUPPORTED = [
    (SYNTAXES, "(?~ab)", "absent operator"),
    (SYNTAXES, r"(a)\g<1>", "subexpression call"),
    (SYNTAXES, "(a)?(?(1)b|c)", "conditional"),
    (SYNTAXES, "(*FAIL)", "verb"),
    (SYNTAXES, r"(a\K)b", "inside a group"),
    (SYNTAXES, "(a|b?)*", "can match nothing"),
    (SYNTAXES, r"(a*)+\1", "after a repeated repeat"),
    (SYNTAXES, r"(?i)(a)\1", "backreference under"),
    (SYNTAXES, r"\p{ID_Continue}", "rare property"),
    (OLD, r"\X", "grapheme cluster"),
    (OLD, "(?<=a*+)b", "possessive repeat"),
    (OLD, r"(?<=a\R)", "R in a lookbehind"),
    (OLD, r"(?<!(?<!^|\n?))a", "nested negative lookbehinds"),
    (OLD, "[[a]-c]", "hyphen after a nested class"),
    (OLD, "(?:a{9999}){9999}", "this large"),
    (NEW, r"\Gb?", "can match nothing"),
    (NEW, r"\b+", "repeat of an anchor"),
    (NEW, r"(?<=\b\w+)", "lookbehind of varying length"),
    (NEW, r"(?=(a+))\1", "group in a lookaround"),
    (NEW, r"[\p{Blank}-a]", "range that starts with a class"),
    (NEW, "(?R).", "the flag"),
    (NEW, "(?x)a{1, 2}", "a space under"),
    (NEW, r"\p{scx=Latin}", "rare property"),
    (NEW, r"[\P{Alnum}\P{Alnum}]", "negated inside a class"),
    ([FancyRegex], "a{2,1}", "counts run backwards"),
    ([PartialOniguruma], r"(?#[)\w", "a comment that holds"),
    ([PartialOniguruma], "(?!^)", "in a lookahead"),
    ([PartialOniguruma], "(?x)a| ??", "nothing to repeat"),
    ([PartialOniguruma], r"[]\w]", "a class that opens with"),
]


@pytest.mark.parametrize(("syntax", "source", "name"), each_syntax(UNSUPPORTED))
def test_what_cannot_be_matched_exactly_is_refused_by_name(syntax, source, name):
    assert library_matcher(source, syntax)
    with pytest.raises(TokenizerError, match=f"{name}.* will not guess"):
        Pattern(source, syntax)


@pytest.mark.parametrize("syntax", NEW)
@pytest.mark.parametrize(
    ("source", "text"),
    [(r"\d+\.?\d+", "1"), ("a+b??a*", "ab"), ("(?:a+(?:ba+)?)+", "ababa"), ("(a+?)*", "aa")],
)
def test_what_the_new_library_rewrites_into_something_else_is_refused(syntax, source, text):
    assert library_matcher(source, syntax)([text]) != library_matcher(source)([text])
    with pytest.raises(TokenizerError, match="the library rewrites"):
        Pattern(source, syntax)


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.slow
def test_random_patterns(syntax):
    count = 20_000 if IS_LONG else 250
    outcomes = random_outcomes(syntax, range(count))
    print(syntax.__name__, dict(outcomes))
    assert set(outcomes) <= {"alike", "both refuse", "refused by name"}
    assert outcomes["alike"] > 0.75 * count


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize(
    ("before", "part", "after"), [("", r"\w", ""), ("[", r"\w", "]"), ("", "|", "")]
)
@pytest.mark.slow
def test_a_huge_pattern_is_refused_before_it_is_all_read(syntax, before, part, after):
    translator = syntax(before + part * 1_000_000 + after)
    with pytest.raises(TokenizerError, match="this large"):
        translator.translate()
    assert translator.position < 200_000


def test_a_runaway_pattern_is_stopped_at_its_pointer(monkeypatch):
    monkeypatch.setattr(matching, "BASE_SECONDS", 0.3)
    tokenizer = Tokenizer.from_str(json.dumps(c.config(pre_tokenizer=c.split("re:(a|aa)+$"))))
    error = tokenizer.trace("a" * 80 + "b").error
    assert error.pointer == "/pre_tokenizer/pattern"
    assert "took too long" in str(error)


def test_a_scan_that_outlasts_its_turn_goes_on_where_it_was(monkeypatch):
    monkeypatch.setattr(matching, "TURN_SECONDS", 0.0005)
    assert our_matcher(r"\w+")(["ab 12 " * 3000]) == ["# " * 6000]
