"""Characters through the classes, and through the patterns that published tokenizers split on.

A sample by default. With TOKENLOUPE_LONG set, every Unicode scalar value.
"""

from itertools import pairwise
from random import Random

import pytest

from support.length import IS_LONG
from support.new_library import NewTokenizer
from support.patterns import (
    SYNTAXES,
    layout_2_pattern,
    library_matcher,
    our_matcher,
    random_case,
)
from support.texts import mixed_text
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.text.charset import CharSet
from tokenloupe.engine.text.patterns import FancyRegex, PartialOniguruma, Pattern

pytestmark = pytest.mark.slow

NEW = [FancyRegex, PartialOniguruma]
IN_USE = "".join(CharSet.parse("0-D7FF E000-33FFF E0000-E0FFF"))
VACANT = "".join(CharSet.parse("34000-DFFFF E1000-10FFFF"))
if not IS_LONG:
    IN_USE, VACANT = IN_USE[:0x180] + IN_USE[0x180::293], VACANT[::9973]

POSIX = "alnum alpha ascii blank cntrl digit graph lower print punct space upper xdigit word"
CLASSES = [
    *r"\w \W [\w] \d \s \h . \p{L} \p{N} \p{P} \p{M} \p{S} \p{Lu} \p{Ll} \p{Han}".split(),
    *(f"[[:{name}:]]" for name in POSIX.split()),
    *r"(?i)\p{Lu} (?i)[^\p{Ll}] (?i)[a-z] (?i)[^\W]".split(),
]


def first_difference(texts, ours, theirs):
    differences = (each for each in zip(texts, ours, theirs, strict=True) if each[1] != each[2])
    return next(differences, None)


def in_chunks(text, length=500):
    return [text[at : at + length] for at in range(0, len(text), length)]


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("source", [*CLASSES, r"\b"])
def test_a_class_holds_the_same_characters(syntax, source):
    texts = in_chunks(IN_USE + VACANT)
    if source == r"\b":
        texts, mark = [" ".join(text) for text in texts], "#"
    else:
        # Deleting what matches would leave most of Unicode to be sent back.
        is_large = our_matcher(source, syntax, "")([VACANT[0]]) == [""]
        source, mark = f"(?:{source})+" if is_large else f"(?:(?!{source})[\\s\\S])+", ""
    ours, theirs = (matcher(source, syntax, mark) for matcher in (our_matcher, library_matcher))
    assert first_difference(texts, ours(texts), theirs(texts)) is None


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_each_letter_matches_the_same_letters_in_any_case(syntax):
    families = syntax.tables.map("same_case")
    long_folds = syntax.tables.map("long_folds")
    cased = sorted({*"".join(families), *"".join(families.values()), *long_folds})
    texts = [" ".join([*cased, *long_folds.values()])]
    for source in [*cased, *long_folds.values()][:: 1 if IS_LONG else 53]:
        ours, theirs = (each(f"(?i){source}", syntax) for each in (our_matcher, library_matcher))
        assert ours(texts) == theirs(texts), source

    # No letter outside these has a second case that the library knows of.
    uncased = CharSet.parse("0-D7FF E000-10FFFF") - CharSet.of(cased)
    others = "(?i)[^" + "".join(rf"\x{{{a:x}}}-\x{{{b:x}}}" for a, b in uncased.ranges) + "]"
    assert library_matcher(others, syntax, "")(["".join(cased)]) == [""]


CONTRACTIONS = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
SIGNS = r" ?[^\s\p{L}\p{N}]+[\r\n]*|"
SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
OPENER, UPPER, LOWER = (
    r"[^\r\n\p{L}\p{N}]?",
    r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]",
    r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]",
)
WELL_KNOWN = {
    "GPT-2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
    "Llama 3": CONTRACTIONS + r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}|" + SIGNS + SPACES,
    "cl100k": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    "Qwen": CONTRACTIONS + r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}|" + SIGNS + SPACES,
    "o200k": f"{OPENER}{UPPER}*{LOWER}+{CONTRACTIONS}?|{OPENER}{UPPER}+{LOWER}*{CONTRACTIONS}?"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|" + SPACES,
    "DeepSeek, digits": r"\p{N}{1,3}",
    "DeepSeek, CJK": "[一-龥\u3040-ゟ゠-ヿ]+",
    "DeepSeek, words": "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+"
    "|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\r\n]*"
    "|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
}
DEEPSEEK = [source for name, source in WELL_KNOWN.items() if name.startswith("DeepSeek")]
SPLITS = {name: [source] for name, source in WELL_KNOWN.items()} | {"DeepSeek": DEEPSEEK}


def library_piece_lengths(sources, syntax, texts):
    """In bytes. The model is byte-level, as beside these patterns, and marks each piece's end."""
    letters = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x144)]
    tokens = [chr(letter) + suffix for suffix in ("", "$") for letter in letters]
    vocab = {token: number for number, token in enumerate(tokens)}
    model = {"type": "BPE", "vocab": vocab, "merges": [], "byte_level": True}
    splits = [{"type": "Split", "pattern": layout_2_pattern(each, syntax)} for each in sources]
    sequence = {"type": "Sequence", "pretokenizers": splits}
    config = {
        "version": "2.0",
        "pre_tokenizer": splits[0] if len(splits) == 1 else sequence,
        "model": model | {"end_of_word_suffix": "$"},
    }
    for ids in NewTokenizer(config).ids_of_each(texts):
        ends = [at for at, token_id in enumerate(ids, 1) if token_id >= 256]
        yield [end - start for start, end in pairwise([0, *ends])]


def our_piece_lengths(sources, syntax, texts):
    def cut(text, pattern):
        edges = [0, *(edge for span in pattern.find(text) for edge in span), len(text)]
        return [text[start:end] for start, end in pairwise(edges) if start < end]

    patterns = [Pattern(source, syntax) for source in sources]
    for text in texts:
        pieces = [text]
        for pattern in patterns:
            pieces = [part for piece in pieces for part in cut(piece, pattern)]
        yield [len(piece.encode()) for piece in pieces]


@pytest.mark.parametrize("syntax", NEW)
@pytest.mark.parametrize("name", SPLITS)
def test_a_well_known_pattern_cuts_alike_whatever_fast_path_the_library_has(name, syntax):
    chance, count = Random(0), 3000 if IS_LONG else 100
    texts = [
        *("".join(f"a{c}A{c}1{c}!{c}  {c}a'{c}" for c in part) for part in in_chunks(IN_USE, 50)),
        *(f"!{part}a" for part in in_chunks(VACANT)),
        *(mixed_text(chance) for _ in range(count)),
        *(
            "".join(chance.choices("aAsSſltrev''1٣ 　\t\r\n!/中\u0301ǅ", k=30))
            for _ in range(count)
        ),
    ]
    ours, theirs = (
        f(SPLITS[name], syntax, texts) for f in (our_piece_lengths, library_piece_lengths)
    )
    assert first_difference(texts, ours, theirs) is None


@pytest.mark.parametrize("syntax", NEW)
def test_split_and_the_replace_decoder_find_what_the_replace_normalizer_finds(syntax):
    compared, count = 0, 1000 if IS_LONG else 60
    for seed in range(count):
        source, texts = random_case(seed, syntax)
        try:
            replaced = our_matcher(source, syntax)(tokens := [*sorted(set(texts)), ""])
        except TokenizerError:
            continue
        compared += 1
        ours, theirs = (
            f([source], syntax, texts) for f in (our_piece_lengths, library_piece_lengths)
        )
        assert list(ours) == list(theirs), source
        vocab = {token: number for number, token in enumerate(tokens)}
        decoder = {"type": "Replace", "pattern": layout_2_pattern(source, syntax), "content": "#"}
        model = {"type": "WordLevel", "vocab": vocab, "unk_token": tokens[0]}
        tokenizer = NewTokenizer({"version": "2.0", "decoder": decoder, "model": model})
        assert tokenizer.decode(list(vocab.values())) == "".join(replaced), source
    assert compared > 0.75 * count
