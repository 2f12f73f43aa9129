"""Errors, and notes on what was assumed in loading."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto


@dataclass(frozen=True)
class Problem:
    """A message about one place in a tokenizer.json. The pointer `""` means the whole file."""

    pointer: str
    message: str
    is_own_limit: bool = field(default=False, kw_only=True)  # Tokenloupe's, not the library's

    def __str__(self) -> str:
        return f"{self.pointer}: {self.message}" if self.pointer else self.message


class NoteKind(Enum):
    WRAPPER = auto()  # an encoding, or something round the JSON or in it that is not JSON
    REPEATED_KEY = auto()
    UNKNOWN_KEY = auto()
    TYPE_MISSING = auto()  # a component with no type was read by its fields
    TYPE_IGNORED = auto()  # one was read by its fields, and not as the type that it names
    IGNORED_SETTING = auto()
    UNSUPPORTED = auto()  # its meaning is clear, but the library does not implement it
    IMPORTED = auto()  # the document was made from another format


@dataclass(frozen=True)
class Note(Problem):
    """Something that was assumed in order to load a file."""

    kind: NoteKind
    is_refused: bool = False  # whether the library refuses the file because of it

    def __str__(self) -> str:
        ending = " The library refuses such a file." if self.kind is NoteKind.WRAPPER else ""
        return super().__str__() + ending


def unsupported(pointer: str, what: str) -> Note:
    return Note(pointer, f"tokenizers 1.0 refuses {what}.", NoteKind.UNSUPPORTED, is_refused=True)


class TokenizerError(ValueError):
    """Raised for all bad input. `problems` lists what is wrong; `pointer` is the first one's."""

    def __init__(self, message: str, pointer: str = "", others: Sequence[Problem] = ()) -> None:
        super().__init__(message, pointer, others)
        self.pointer = pointer
        self.problems = (Problem(pointer, message), *others)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    @classmethod
    def of(cls, problems: Sequence[Problem]) -> TokenizerError:
        error = cls(problems[0].message, problems[0].pointer, problems[1:])
        error.problems = tuple(problems)
        return error

    @classmethod
    def own_limit(cls, message: str, pointer: str = "") -> TokenizerError:
        return cls.of([Problem(pointer, message, is_own_limit=True)])

    def under(self, pointer: str) -> TokenizerError:
        """Prefixes every pointer. A component's own pointers are relative to itself."""
        return self.of([replace(each, pointer=pointer + each.pointer) for each in self.problems])
