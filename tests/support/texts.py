"""Texts that give tokenizers trouble, mixed at random but repeatably."""

import random

WORDS = [
    *"The quick brown fox doesn't jump; it's 3.14159 o'clock, I'M SURE we'll do not".split(),
    *"unbelievably tokenization antidisestablishmentarianism HTTPServer snake_case".split(),
    *"def f(x): return x**2 # -> {a[0]} </div> https://example.org/a?b=c ------- ...".split(),
    *"Héllo naïve Straße İstanbul ΟΔΟΣ οδός Привет ёжик łódź Việt ǅungla".split(),
    *"你好世界 東京タワー ひらがな 한국어 ภาษาไทย नमस्ते क्षत्रिय தமிழ் বাংলা".split(),
    *"مرحبا بِسْمِ שָׁלוֹם ქართული አማርኛ 𠀀𪜀 ﷺ".split(),
    *"ﬁnal Ｆｕｌｌ ｶﾞ ½ ² Ⅷ ™ ㍿ ٣٤ 12345678 1,000.50 € $ … — “quoted” Ġ ▁ ## <0x41>".split(),
]
EMOJI = ["😀", "👩‍👩‍👧‍👦", "👍🏽", "🇯🇵🇫🇷", "❤️", "1️⃣", "🫠", "🏴‍☠️"]
MARKS = [
    "e\u0301",
    "a\u0301\u0323",
    "é\u0323",
    "\u0301",
    "Ａ\u0301",
    "\u1112\u1161\u11ab",
    "o\u0308\u0304",
]
SPACES = [" "] * 12 + [
    "",
    "",
    "  ",
    "     ",
    "\t",
    "\n",
    "\n\n",
    "\r\n",
    " \n ",
    "\u00a0",
    "\u3000",
]
ODD = list("\x00\x01\x0b\x1c\x7f\x85\u00ad\u200b\u200d\u200f\u2028\ufeff\ufffd\ue000")


def mixed_text(chance, special_tokens=()):
    def any_character():
        code = chance.choice([chance.randrange(0x3100), chance.randrange(0xE000, 0x20000)])
        return chr(code)

    parts = [chance.choice(SPACES)] if chance.random() < 0.3 else []
    for _ in range(chance.randrange(12)):
        pools = [WORDS, EMOJI, MARKS, ODD, [any_character()], special_tokens or WORDS]
        [pool] = chance.choices(pools, weights=[12, 2, 2, 1, 1, 2])
        parts += [chance.choice(pool), chance.choice(SPACES)]
    return "".join(parts)


def mixed_cases(count, special_tokens=(), seed=0):
    """Arguments for `encode`. A quarter are pairs, and a few are long enough to be truncated."""
    chance = random.Random(seed)
    for number in range(count):
        repeats = 15 if number % 100 == 99 else 1
        text = "".join(mixed_text(chance, special_tokens) for _ in range(repeats))
        pair = mixed_text(chance, special_tokens) if chance.random() < 0.25 else None
        yield text, pair, chance.random() < 0.8
