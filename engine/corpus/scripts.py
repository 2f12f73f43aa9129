"""Finds the main script of many rows: the result of `main_script`, several times as fast."""

from string import ascii_letters

from tokenloupe.engine.text.script_detection import NO_LETTERS, main_script

_NOT_LETTERS = bytes(byte for byte in range(128) if chr(byte) not in ascii_letters)
_scripts = ["Latin", "Han", "Japanese"]  # a script's code is its index; others join as they occur
_HAN, _JAPANESE = "\1", "\2"


class _ScriptCodes(dict[int, int | None]):
    """A table for `str.translate`, from a letter to its script's code."""

    def __missing__(self, character: int) -> int | None:
        script = main_script(chr(character))
        if script not in _scripts:
            _scripts.append(script)
        self[character] = code = None if script == NO_LETTERS else _scripts.index(script)
        return code


_CODES = _ScriptCodes()


def script_of(text: str) -> str:
    ascii_part = text.encode("ascii", "ignore")
    if len(ascii_part.translate(None, _NOT_LETTERS)) > len(text) - len(ascii_part):
        return "Latin"
    codes = text.translate(_CODES)
    if not codes:
        return NO_LETTERS
    if _JAPANESE in codes:
        codes = codes.replace(_HAN, _JAPANESE)
    middle = codes[len(codes) // 2]
    return _scripts[ord(middle)] if 2 * codes.count(middle) > len(codes) else main_script(text)
