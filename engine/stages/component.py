"""What all components have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar, NewType

Char = NewType("Char", str)  # a field that holds exactly one character
TokenId = NewType("TokenId", int)  # a field that holds a 32-bit ID


class Component(ABC):
    """A frozen dataclass. Its annotations tell the config reader what to expect in the JSON."""

    spells_bytes: ClassVar[bool] = False  # True if its output is in GPT-2's byte alphabet

    @property
    def space_marker(self) -> str:
        """The character that it writes for a space, such as `▁`. Empty if it has none."""
        return ""

    @abstractmethod
    def describe(self) -> str:
        """One plain sentence on what it does, with the options that it has."""
