"""Random regular expressions, and a way to see where the library and the engine match them."""

import re
from collections import Counter
from random import Random

import tokenizers

from support.new_library import LibraryError, NewTokenizer, PanicException
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.text.patterns import FancyRegex, Oniguruma, PartialOniguruma, Pattern
from tokenloupe.scripts.new_library import BYTES_MODEL

SYNTAXES = [Oniguruma, FancyRegex, PartialOniguruma]
NAMES_IN_LAYOUT_2 = {FancyRegex: "fancy_regex", PartialOniguruma: "oniguruma"}

ALPHABET = "aaabbABsSfi 1\n\r-]é²ßſﬁİK٣中\u200d"
ATOMS = [
    *"aabbAsSfi1 éß-.",
    *r"ss st fi ffi k \d \w \W \s \S \h \R \N \n \- \x61 \x{e9} \xc3\xa9 \u00df \pL".split(),
    *r"\p{L} \p{Lu} \P{Lu} \p{^N} \p{Han} \p{Alpha}".split(),
    *r"[ab] [^a] [a-z] [^\s\p{L}] [\w] [ß] []a]".split(),
    *r"[a-z&&[^b]] [a[bc]] [a-] [[:alpha:]] [[:^digit:]] [[:punct:]] [\p{Lu}] \1".split(),
]
ANCHORS = r"^ $ \A \z \Z \b \B \G \K (?i) (?m) (?x) (?-i)".split()
NEW_ANCHORS = r"\< \> \b{start} \b{end-half} (?s) (?U) (?-m)".split()
QUANTIFIERS = "? * + ?? *? +? ?+ *+ ++ {2} {2}? {1,2} {1,2}? {1,2}+ {,2} {2,} {2,1} {,} {0}".split()
OPENINGS = "( ( (?: (?: (?> (?= (?! (?<= (?<! (?i: (?i: (?m:".split()
CLASS_PARTS = [
    *"abs-^&~]Aß: ",
    *r"a-z A-Z && -- ~~ \w \W \d \S \h \H \b \- \] \x61 \p{Lu} \P{Ll} \p{^L} \P{Alnum}".split(),
    *r"\p{Graph} \P{Print} \P{Word} [:upper:] [:^lower:] [ab] [^a] [^\W] [^\p{Lu}]".split(),
    *r"\p{Alnum} \p{Blank} \p{Cntrl}".split(),
]
# A class of hundreds of ranges takes as long to compile as a dozen patterns, so most are swapped.
LARGE_CLASS = re.compile(r"\\[pP]\{\^?\w*\}|\\pL|\\[wW<>]|\\[bB](?:\{[a-z-]+\})?")
SMALL_CLASSES = r"\s \S \H \p{Latin} \P{Latin} \p{^Han} \p{Lt} \p{Pd}".split()


def any_constructs(chance, syntax, depth=2):
    def item():
        roll = chance.random()
        if roll < 0.12:
            return chance.choice(ANCHORS + NEW_ANCHORS * (syntax is not Oniguruma))
        if roll < 0.35 and depth:
            atom = f"{chance.choice(OPENINGS)}{any_constructs(chance, syntax, depth - 1)})"
        else:
            atom = chance.choice(ATOMS)
        return atom + chance.choice(QUANTIFIERS) * (chance.random() < 0.3)

    branches = range(chance.choice([1, 1, 1, 2, 3]))
    return "|".join("".join(item() for _ in range(chance.randint(1, 3))) for _ in branches)


def dense_repeats(chance, depth=2):
    """Few letters and many repeats: where an optimizer that rewrites the pattern would show."""

    def item():
        if depth and chance.random() < 0.3:
            opening = chance.choice("( (?: (?: (?: (?> (?= (?! (?<=".split())
            atom = f"{opening}{dense_repeats(chance, depth - 1)})"
            if opening[-1] in "=!":
                return atom
        else:
            atom = chance.choice([*"aaaabb.", "[ab]"])
        return atom + chance.choice(["", "", "", "", *"??**++", *QUANTIFIERS[3:13]])

    branches = range(chance.choice([1, 1, 1, 2]))
    return "|".join("".join(item() for _ in range(chance.randint(1, 3))) for _ in branches)


def dense_anchors(chance, depth=2):
    """Anchors in and out of lookarounds, to be tried on texts that are mostly line ends."""

    def item():
        if depth and chance.random() < 0.4:
            return f"{chance.choice(OPENINGS)}{dense_anchors(chance, depth - 1)})"
        return chance.choice(r"^ ^ ^ $ $ \A \z \Z \n \n \n? \n+ \R a a* .".split())

    branches = range(chance.choice([1, 1, 2]))
    return "|".join("".join(item() for _ in range(chance.randint(1, 2))) for _ in branches)


def odd_class(chance):
    inside = "".join(chance.choices(CLASS_PARTS, k=chance.randint(1, 4)))
    return chance.choice(["[", "[", "[^", "(?i)[", "(?i)[^", "(?x)["]) + inside + "]"


def random_case(seed, syntax):
    """A pattern, and texts to try it on."""
    chance = Random(seed)
    if seed % 4 == 0:
        source, alphabet = dense_repeats(chance, chance.randint(0, 2)), "aaabbc"
    elif seed % 8 == 3:
        source, alphabet = dense_anchors(chance), "aa\n\n\n\r"
    elif seed % 8 == 1:
        source, alphabet = odd_class(chance), ALPHABET + "^&~:\b"
    else:
        source, alphabet = any_constructs(chance, syntax, chance.choice([0, 1, 1, 2])), ALPHABET
    if chance.random() < 0.9:
        source = LARGE_CLASS.sub(lambda _: chance.choice(SMALL_CLASSES), source)
    return source, ["".join(chance.choices(alphabet, k=chance.randint(1, 9))) for _ in range(25)]


def layout_2_pattern(source, syntax):
    return {"Regex": {"pattern": source, "syntax": NAMES_IN_LAYOUT_2[syntax]}}


def library_matcher(source, syntax=Oniguruma, mark="#"):
    """Replaces each match in a list of texts with `mark`. None if the library refuses."""
    if syntax is Oniguruma:
        try:
            normalizer = tokenizers.normalizers.Replace(tokenizers.Regex(source), mark)
        except Exception:
            return None
        return lambda texts: list(map(normalizer.normalize_str, texts))
    replace = {"type": "Replace", "pattern": layout_2_pattern(source, syntax), "content": mark}
    try:
        tokenizer = NewTokenizer({"version": "2.0", "normalizer": replace, "model": BYTES_MODEL})
    except (LibraryError, PanicException):
        return None
    return lambda texts: [bytes(ids).decode() for ids in tokenizer.ids_of_each(texts)]


def our_matcher(source, syntax=Oniguruma, mark="#"):
    pattern = Pattern(source, syntax)

    def replace(text):
        edges = [0, *(edge for span in pattern.find(text) for edge in span), len(text)]
        return mark.join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))

    return lambda texts: list(map(replace, texts))


def outcome(source, syntax, texts):
    """How the engine fares: "alike", "both refuse", "refused by name", or what went wrong."""
    expected = library_matcher(source, syntax)
    try:
        actual = our_matcher(source, syntax)
    except TokenizerError as error:
        if expected is None:
            return "both refuse"
        return "refused by name" if "will not guess" in str(error) else f"{source!r}: {error}"
    if expected is None:
        return f"{source!r}: only the library refuses"
    for text, ours, theirs in zip(texts, actual(texts), expected(texts), strict=True):
        if ours != theirs:
            return f"{source!r} on {text!r}: {ours!r}, not {theirs!r}"
    return "alike"


def random_outcomes(syntax, seeds):
    cases = (random_case(seed, syntax) for seed in seeds)
    return Counter(outcome(source, syntax, texts) for source, texts in cases)
