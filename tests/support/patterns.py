"""Random regular expressions, and a way to see where the library and the engine match them."""

import tokenizers

from tokenloupe.engine.text.patterns import Oniguruma, Pattern

ALPHABET = "aaabbABsSfi 1\n\r-]é²ßſﬁİK٣中\u200d"
ATOMS = [
    *"aabbAsSfi1 éß-.",
    *r"ss st fi ffi k \d \w \W \s \S \h \R \N \n \- \x61 \x{e9} \xc3\xa9 \u00df \141 \pL".split(),
    *r"\p{L} \p{Lu} \P{Lu} \p{^N} \p{Han} \p{Alpha}".split(),
    *r"[ab] [^a] [a-z] [^\s\p{L}] [\w] [ß] []a]".split(),
    *r"[a-z&&[^b]] [a[bc]] [a-] [[:alpha:]] [[:^digit:]] [[:punct:]] [\p{Lu}] \1".split(),
]
ANCHORS = r"^ $ \A \z \Z \b \B \G \K (?i) (?m) (?x) (?-i)".split()
QUANTIFIERS = "? * + ?? *? +? ?+ *+ ++ {2} {2}? {1,2} {1,2}? {1,2}+ {,2} {2,} {2,1} {,} {0}".split()
OPENINGS = "( ( (?: (?: (?> (?= (?! (?<= (?<! (?i: (?i: (?m:".split()


def random_pattern(chance, depth=2):
    def item():
        roll = chance.random()
        if roll < 0.12:
            return chance.choice(ANCHORS)
        if roll < 0.35 and depth:
            atom = f"{chance.choice(OPENINGS)}{random_pattern(chance, depth - 1)})"
        else:
            atom = chance.choice(ATOMS)
        return atom + chance.choice(QUANTIFIERS) * (chance.random() < 0.3)

    branches = range(chance.choice([1, 1, 1, 2, 3]))
    return "|".join("".join(item() for _ in range(chance.randint(1, 3))) for _ in branches)


def library_matcher(source):
    """Shows the matches by replacing each with #. None if the library refuses the pattern."""
    try:
        return tokenizers.normalizers.Replace(tokenizers.Regex(source), "#").normalize_str
    except Exception:
        return None


def our_matcher(source):
    pattern = Pattern(source, Oniguruma)

    def replace(text):
        for start, end in reversed(pattern.find(text)):
            text = f"{text[:start]}#{text[end:]}"
        return text

    return replace
