"""What the engine says when it refuses something, or has to assume something."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """A message about one place in a tokenizer.json. The pointer `""` means the whole file."""

    pointer: str
    message: str

    def __str__(self) -> str:
        return f"{self.pointer}: {self.message}" if self.pointer else self.message


class Refusal(Problem):
    """A note on something that the library refuses, and that Tokenloupe opens all the same."""


class TokenizerError(ValueError):
    """Every refusal. `problems` holds all that is wrong; `pointer` is the place of the first."""

    def __init__(self, message: str, pointer: str = "", others: Sequence[Problem] = ()) -> None:
        super().__init__(message, pointer, others)
        self.pointer = pointer
        self.problems = (Problem(pointer, message), *others)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    @classmethod
    def of(cls, problems: Sequence[Problem]) -> TokenizerError:
        return cls(problems[0].message, problems[0].pointer, problems[1:])

    def under(self, pointer: str) -> TokenizerError:
        """Components do not know their place in the file, so their pointers start at themselves."""
        return self.of([Problem(pointer + each.pointer, each.message) for each in self.problems])
