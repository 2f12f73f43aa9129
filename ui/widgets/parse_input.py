"""Parses typed input: backslash escapes, and lists of IDs."""

import re
import unicodedata

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.id_lists import read_id_rows
from tokenloupe.engine.text import quoted
from tokenloupe.engine.wording import line_and_column

_SIMPLE = {"n": "\n", "r": "\r", "t": "\t", "0": "\0", "\\": "\\", '"': '"', "'": "'"}
_ESCAPE = re.compile(
    r"\\(?:u\{(?P<braced>[0-9A-Fa-f]{1,6})\}|N\{(?P<name>[^}]*)\}"
    r"|(?P<fixed>x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})|(?P<simple>.?))",
    re.DOTALL,
)


def unescape(text: str) -> str:
    r"""Reads `\n`, `\r`, `\t`, `\0`, `\\`, `\xe9`, `\u200d`, `\u{1F600}` and `\N{name}`."""

    def character(match: re.Match[str]) -> str:
        try:
            if match["name"] is not None:
                return unicodedata.lookup(match["name"])
            if match["simple"] is not None:
                return _SIMPLE[match["simple"]]
            return chr(int(match["braced"] or match["fixed"][1:], 16))
        except (KeyError, ValueError, OverflowError):
            raise TokenizerError(
                f"{quoted(match[0])} at {line_and_column(text, match.start())} is not an escape. "
                "Use \\n, \\r, \\t, \\xe9, \\u200d or \\U0001F600, or \\\\ for a backslash."
            ) from None

    # JSON writes an emoji as two escapes, one for each half of its surrogate pair.
    halves = _ESCAPE.sub(character, text).encode("utf-16-le", "surrogatepass")
    return halves.decode("utf-16-le", "surrogatepass")


def read_ids(text: str) -> list[int]:
    return [each for row in read_id_rows(text) for each in row.ids]
