"""A small precompiled character map, so that Precompiled is tested without a download."""

from tokenloupe.scripts.small_charsmap import precompiled

SMALL_MAP = precompiled(
    {
        "Ａ": "A",
        "ﬁ": "fi",
        "\x01": "",
        "\n": " ",
        "\r": " ",
        "e\u0301": "é",
        "½": "1⁄2",
        "\u200d": "",
    }
)
