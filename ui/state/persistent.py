"""State that outlasts its widgets, which forget when they leave the screen."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

_WIDGET = "widget_"


@dataclass
class PersistentState:
    prefix: str = ""  # keeps its widgets apart from those of other state
    _kept: dict[str, tuple[object, Any]] = field(default_factory=dict)
    _just_set: set[str] = field(default_factory=set)

    def bound(self, name: str) -> dict[str, Any]:
        """Keyword arguments that tie a widget to the field of this name."""
        key = f"{self.prefix}{_WIDGET}{name}"
        value = getattr(self, name)
        if st.session_state.get(key, self) != value or (value and key in self._just_set):
            st.session_state[key] = value
            self._just_set.add(key)
        return {"key": key, "on_change": lambda: setattr(self, name, st.session_state[key])}

    def memoize(self, name: str, inputs: object, compute: Callable[[], T]) -> T:
        """The latest result under this name, computed again only if `inputs` have changed."""
        if name not in self._kept or self._kept[name][0] != inputs:
            self._kept.pop(name, None)  # first, so that two large results never coexist
            self._kept[name] = inputs, compute()
        result: T = self._kept[name][1]
        return result


def enter_page(route: str) -> None:
    """On another page, a widget with the same key is a new one, and must be sent its value."""
    if st.session_state.get("page") != route:
        st.session_state["page"] = route
        for key in [each for each in st.session_state if _WIDGET in str(each)]:
            del st.session_state[key]
