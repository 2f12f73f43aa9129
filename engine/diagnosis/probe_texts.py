"""Short texts that exercise a tokenizer, and serve as examples in findings."""

from tokenloupe.engine.diagnosis.context import Context

MAX_KINDS = 12

TEXTS = [
    "Hello World",
    "Déjà vu, naïve façade",
    "It's 3.14, isn't it ? We do not know.",
    "good ballot",
    "1234567 costs €1,000.50",
    "def f(x):\n    return {x: [0]}  # ok",
    "a_b@example.org/?q=1&r=%20",
    "e\u0301 ﬁ ½ Ａ İ ß",
    "Привет, Ελλάδα",
    "你好世界 こんにちは 한국어",
    "مرحبا שלום",
    "नमस्ते ภาษาไทย",
    "😀 ☂ 👩\u200d💻 🇯🇵",
    "a\u00a0b\u200bc\x01",
]


def probe_texts(context: Context) -> list[str]:
    """Returns the texts to try, starting with those that test one thing in known words."""
    a, b, c = context.words
    spacing = [f"{a} {b} {c}", f" {a}", f"{a} ", f"{a}  {b}", f"{a}\n{b}", f"{a}\t{b}\r\n{c}"]
    added = [gap.join([a, token, b]) for token in _one_of_each_kind(context) for gap in ("", " ")]
    return [*spacing, f"{a.capitalize()} {b}", f"{a}{b} {c}{c}", *added, *TEXTS]


def _one_of_each_kind(context: Context) -> list[str]:
    kinds: dict[tuple[bool, ...], str] = {}
    for token in context.pipeline.added.tokens.values():
        flags = token.single_word, token.lstrip, token.rstrip, token.normalized, token.special
        kinds.setdefault((*flags, token.content.isascii(), token.content.isspace()), token.content)
    return list(kinds.values())[:MAX_KINDS]
