"""Common character classes, and the translation of a class to `regex` syntax."""

from collections.abc import Sequence

from tokenloupe.engine.text.charset import CharSet, spell_range

ANYTHING = ~CharSet()
NOT_NEWLINE = ~CharSet.of("\n")
HEX_DIGITS = CharSet.parse("30-39 41-46 61-66")
CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", "a": "\a", "e": "\x1b"}
LINE_START = r"(?:\A|(?<=\n)(?!\Z))"
LINE_BREAK = r"(?>\r\n|[\n-\r\x85\u2028\u2029])"

_FAN_OUT = 6


def class_source(members: CharSet) -> str:
    """Returns a class in `regex` syntax, as a search tree if large: ranges are tried in turn."""
    if not members.ranges:
        return "(?!)"
    ascii_ranges = [each for each in members.ranges if each[0] < 0x80]
    others = members.ranges[len(ascii_ranges) :]
    if len(others) <= _FAN_OUT:
        return members.bracketed
    return f"[{_branches(ascii_ranges)}{_subtree(others)}]"


def _branches(ranges: Sequence[tuple[int, int]]) -> str:
    if len(ranges) <= _FAN_OUT:
        return "".join(spell_range(first, last) for first, last in ranges)
    size = -(-len(ranges) // _FAN_OUT)
    return "".join(_subtree(ranges[at : at + size]) for at in range(0, len(ranges), size))


def _subtree(ranges: Sequence[tuple[int, int]]) -> str:
    return f"[{spell_range(ranges[0][0], ranges[-1][1])}&&[{_branches(ranges)}]]"
