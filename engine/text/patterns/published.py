"""The splitting patterns of well-known tokenizers."""

CONTRACTIONS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
PREFIX = r"[^\r\n\p{L}\p{N}]?"
SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
UPPER, LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"


def by_case(upper: str, lower: str, ending: str, digits: str) -> str:
    """Returns a pattern that starts a new word where lower case turns to upper."""
    words = f"{PREFIX}{upper}*{lower}+{ending}|{PREFIX}{upper}+{lower}*{ending}"
    return rf"{words}|{digits}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{SPACES}"


GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
CL100K = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
LLAMA3 = rf"{CONTRACTIONS}|{PREFIX}\p{{L}}+|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{SPACES}"
QWEN2 = LLAMA3.replace("{1,3}", "")
O200K = by_case(UPPER, LOWER, f"{CONTRACTIONS}?", r"\p{N}{1,3}")
TEKKEN = by_case(UPPER, LOWER, "", r"\p{N}")

# Each takes time in proportion to the text. Its matches cover any text, and none is empty.
LINEAR = frozenset([GPT2, CL100K, LLAMA3, QWEN2, O200K, TEKKEN])
