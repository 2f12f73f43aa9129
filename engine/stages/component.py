"""What all components have in common."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, NewType

Char = NewType("Char", str)  # a field that holds exactly one character
TokenId = NewType("TokenId", int)  # a field that holds a 32-bit ID


class Rewrite(NamedTuple):
    """A change that a component made to a text, from `old` to `new`."""

    old: str
    new: str
    tokens: list[str]  # the tokens involved
    is_leading: bool  # whether only whitespace precedes it in its piece
    is_unknown: bool  # whether `new` is the unknown token


class Component(ABC):
    """A frozen dataclass. Its annotations tell the config reader what to expect in the JSON."""

    spells_bytes: ClassVar[bool] = False  # True if its output is in GPT-2's byte alphabet
    can_prepend: ClassVar[bool] = False  # True if it can put a space or a marker before the text
    main_field: ClassVar[str] = ""  # the field that decides what it changes, if only one does
    split_field: ClassVar[str] = ""  # the field that decides where it splits, if that is another

    @property
    def space_marker(self) -> str:
        """The character that it writes for a space, such as `▁`. Empty if it has none."""
        return ""

    @abstractmethod
    def describe(self) -> str:
        """Returns one sentence on what it does with its current options."""

    def fields_causing(self, change: Rewrite) -> list[str]:
        """Returns the JSON fields responsible for a change, the most specific first."""
        return [self.main_field] if self.main_field else []
