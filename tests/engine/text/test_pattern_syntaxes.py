"""Where the three pattern syntaxes part ways with Python's, and with each other, row by row.

A row is a pattern, a text, and that text with each match replaced by `#`, or REFUSED. The library
must give the row's result, and so must the engine.
"""

import pytest

from support.new_library import LibraryError
from support.patterns import library_matcher, our_matcher
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.text.patterns import FancyRegex, Oniguruma, PartialOniguruma

REFUSED = None

EMPTY_MATCHES = [("a*", "baac", "#b#c#"), ("|a", "aa", "#a#a#"), ("a*", "", ""), ("", "é", "#é#")]

ONIGURUMA = {
    "^ and $ are per line": [("^", "a\nb\r\n", "#a\n#b\r\n"), ("$", "a\rb\nc", "a\rb#\nc#")],
    "ends of the text": [(r"\Z", "a\n\n", "a\n#\n#"), (r"\z", "a\n", "a\n#")],
    "flags": [("(?m).", "\n", "#"), *((f"(?{flag})a", "a", REFUSED) for flag in "sau")],
    "a bare flag opens a group": [("a(?i)b|c", "aB aC c", "# # c")],
    "hex digits": [(r"\h", "fg ", "#g "), (r"\H", "fg ", "f##")],
    "word characters": [
        (r"\w", "²³¹¼½¾\u200c\u200d", "######\u200c\u200d"),
        (r"[\w]", "a²\u200d", "#²\u200d"),
        (r"\W", "²\u200d", "²#"),
        (r"\b", "a²\u200d", "#a²#\u200d"),
    ],
    "a repeat of a repeat": [(r"\d{1,3}+", "12345", "#"), (r"\d{2}+", "12345", "#5")],
    "odd intervals": [("x{2}?y", "y xxy", "# #"), ("x{2,1}", "xxx", "##"), ("x{,}", "xx{,}", "x#")],
    "full case folding": [
        ("(?i)ss", "ß", "#"),
        ("(?i)ß", "SS", "#"),
        ("(?i)[ß]", "SS", "#"),
        ("(?i)st", "ﬆ", "#"),
        ("(?i)i", "Iİ", "#İ"),
        ("(?i)k", "\u212a", "#"),
        (r"(?i)\p{Lu}", "aA", "a#"),
        (r"(?i)[\p{Lu}]", "aA", "##"),
    ],
    "intersection and nesting": [("[a-z&&[^b]]", "abc", "#b#"), ("[a[bc]]", "acd", "##d")],
    "no other set operators": [("[+--]", "+,-", "###"), ("[a||]", "|", "#"), ("[a~~]", "~", "#")],
    "POSIX classes": [("[[:digit:]]", "٣", "#"), ("[[:punct:]]", "¿$Ⓐ", "###")],
    "escapes that mean nothing": [
        (r"\pL", "a pL", "a #"),
        (r"\U0001F600", "😀U0001F600", "😀#"),
        (r"\Q.\E", ". QxE", ". #"),
    ],
    "escapes of its own": [
        (r"\x{4e2d}", "中", "#"),
        (r"\e", "\x1b", "#"),
        (r"(?<n>a)\k<n>", "aaa", "#a"),
        (r"\N", "a\n", "#\n"),
    ],
    "byte escapes": [(r"\xc3\xa9", "é", "#"), (r"\141", "a", "#"), (r"\xe9", "é", REFUSED)],
    "Python's spellings": [
        (source, "a", REFUSED) for source in r"(?P<n>a) \p{Script=Han} \p{IsHan} [\w-a]".split()
    ],
    "alike in Python": [
        (".", "\r\n", "#\n"),
        (r"\s", "\x85\x1c", "#\x1c"),
        ("a++a", "aa", "aa"),
        ("a?+a", "a", "a"),
        ("ba{,2}", "b baaa", "# #a"),
        ("(?>a+)a", "aa", "aa"),
        ("(?<=ba+)c", "baac bc", "baa# bc"),
        (r"(.)\1", "abb", "a#"),
        (r"a\Kb", "abb", "a#b"),
        (r"\Ga", "aaba", "##ba"),
        (r"\R", "\r\n\u2028", "##"),
        (r"\u4e2d", "中", "#"),
        (r"\p{^L}", "a1", "a#"),
        ("(?i:'s)", "'S'ſ", "##"),
    ],
    "empty matches": [*EMPTY_MATCHES, (r"a\K", "baac", "ba#a#c")],
    "Unicode 16": [(r"\p{L}", "\U0001e4d0\U000323b0", "#\U000323b0")],
}

FANCY_REGEX = {
    "^ and $ are for the whole text": [("^", "a\nb", "#a\nb"), ("$", "a\nb\n", "a\nb\n#")],
    "flags as in Python": [("(?m)^", "a\n", "#a\n#"), ("(?m).", "\n", "\n"), ("(?s).", "\n", "#")],
    "possessive intervals": [(r"\d{1,3}+", "12345", "##"), ("a{1,2}+a", "aa", "aa")],
    "word characters": [(r"\w", "a²\u200d", "#²#"), (r"[\w-a]", "a", REFUSED)],
    "a word start": [(r"\<", "a <b", "#a <#b")],
    "hex digits": [(r"\h", "fg ", "#g ")],
    "POSIX classes are ASCII": [("[[:alpha:]]", "aé", "#é")],
    "simple case folding": [("(?i)ss", "ß ſS", "ß #")],
    "set operators": [
        ("[ab&&bc]", "ab", "a#"),
        ("[ab--b]", "ab", "#b"),
        ("[ab~~bc]", "abc", "#b#"),
    ],
    "empty matches": [*EMPTY_MATCHES, (r"a\K", "baac", "ba#ac")],
}

PARTIAL_ONIGURUMA = {
    **{
        f"restored: {topic}": ONIGURUMA[topic]
        for topic in ("^ and $ are per line", "word characters", "a repeat of a repeat")
    },
    "restored: others": [(r"\<", "a <b", "a #b"), ("x{2,1}", "xxx", "##")],
    "no longer matches": [
        ("(?m).", "\n", "\n"),
        ("(?i)ss", "ß", "ß"),
        ("[[:alpha:]]", "é", "é"),
        ("[[:punct:]]", "¿", "¿"),
        ("[[:digit:]]", "٣", "٣"),
        (r"\xc3\xa9", "é", "é"),
    ],
    "now matches": [
        (r"(?i)\p{Lu}", "a", "#"),
        (r"\pL", "a", "#"),
        (r"\U00004e2d", "中", "#"),
        ("a(?i)b|c", "c", "#"),
    ],
    "now as in Python": [
        ("x{2}?y", "y xxy", "y #"),
        ("yx{,}", "yxx", "#"),
        ("[ab--b]", "ab-", "#b-"),
        ("[ab~~bc]", "abc~", "#b#~"),
    ],
    "now refused": [(source, "a", REFUSED) for source in r"\X \y \Q \p{InHiragana}".split()],
    "now accepted": [
        ("(?s).", "\n", "#"),
        ("(?u)a", "a", "#"),
        ("(?P<n>a)", "a", "#"),
        (r"\p{Script=Han}", "中a", "#a"),
        (r"\p{IsHan}", "中a", "#a"),
        (r"\xe9", "é", "#"),
        (r"[\w-a]", "b-+", "##+"),
    ],
    "empty matches": EMPTY_MATCHES,
}

TABLES = {Oniguruma: ONIGURUMA, FancyRegex: FANCY_REGEX, PartialOniguruma: PARTIAL_ONIGURUMA}


@pytest.mark.parametrize(
    ("syntax", "source", "text", "expected"),
    [
        pytest.param(syntax, *row, id=f"{syntax.__name__}, {topic}: {row[0]}")
        for syntax, table in TABLES.items()
        for topic, rows in table.items()
        for row in rows
    ],
)
@pytest.mark.mostly_slow
def test_row(syntax, source, text, expected):
    if expected is REFUSED:
        assert library_matcher(source, syntax) is None
        with pytest.raises(TokenizerError):
            our_matcher(source, syntax)
    else:
        assert library_matcher(source, syntax)([text]) == [expected]
        assert our_matcher(source, syntax)([text]) == [expected]


@pytest.mark.parametrize(
    ("source", "text", "in_library", "name"),
    [(r"\y", "e\u0301", "#e\u0301#", "grapheme"), ("a(?~b)", "acb", "#b", "absent operator")],
)
def test_rows_that_only_the_library_supports(source, text, in_library, name):
    assert library_matcher(source)([text]) == [in_library]
    with pytest.raises(TokenizerError, match=name):
        our_matcher(source)


def test_a_very_long_run_of_spaces_overflows_only_the_new_library():
    source, texts = r"\s+(?!\S)|\s+|a", [" " * 1_100_000]
    with pytest.raises(LibraryError, match=r"(?i)stack"):
        library_matcher(source, PartialOniguruma)(texts)
    assert our_matcher(source, PartialOniguruma)(texts) == library_matcher(source)(texts) == ["#"]
