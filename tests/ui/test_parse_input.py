"""Escapes, as people type or paste them."""

import pytest

from tokenloupe.engine import TokenizerError
from tokenloupe.ui.widgets.parse_input import unescape


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        (r"é\r\n\t\0\\n", "é\r\n\t\0\\n"),
        (r"\xe9\u200d\U0001F600\u{1F600}", "é\u200d😀😀"),
        (r"\ud83d\ude00", "😀"),
        (r"\N{NO-BREAK SPACE}", "\u00a0"),
    ],
)
def test_escapes(typed, text):
    assert unescape(typed) == text


@pytest.mark.parametrize("typed", ["a\\q", "a\\", "a\\u12", "a\\UFFFFFFFF", "a\\N{NO SUCH}"])
def test_a_bad_escape_is_named_with_its_place(typed):
    with pytest.raises(TokenizerError, match="line 1, column 2 is not an escape"):
        unescape(typed)
