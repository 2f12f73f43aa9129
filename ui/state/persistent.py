"""State that outlives its widgets. Streamlit forgets a widget's value when it leaves the screen."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

_WIDGET = "widget_"
_JUST_SET = "just_set"  # the keys of the widgets that were sent a value on the last run
_IS_AUTOMATIC = "is_automatic_run"


@dataclass
class Draft:
    """The content of an editor. A new revision tells the browser to overwrite what it shows."""

    text: str = ""
    revision: int = 0
    is_users: bool = False  # whether the visitor typed it, so that it must not be replaced unasked

    def replace(self, text: str) -> None:
        self.text, self.revision, self.is_users = text, self.revision + 1, False


@dataclass
class Paging:
    """The first row of a long list that is shown. Another list starts at its top."""

    first: int = 0
    listing: object = None  # which list that is; None until it is first drawn

    def first_of(self, listing: object) -> int:
        if self.listing not in (None, listing):
            self.first = 0
        self.listing = listing
        return self.first


@dataclass
class PersistentState:
    prefix: str = ""  # starts its widgets' keys
    _memo: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def bound(self, name: str) -> dict[str, Any]:
        """Returns keyword arguments that tie a widget to the field of this name."""
        key, value = f"{self.prefix}{_WIDGET}{name}", getattr(self, name)
        just_set = st.session_state.setdefault(_JUST_SET, set())
        if st.session_state.get(key, self) != value or (value and key in just_set):
            st.session_state[key] = value
            just_set.add(key)
        return {"key": key, "on_change": lambda: setattr(self, name, st.session_state[key])}

    def memoize(self, name: str, inputs: object, compute: Callable[[], T]) -> T:
        """Returns the last result under this name, and computes it again if `inputs` changed."""
        if name not in self._memo or self._memo[name][0] != inputs:
            self._memo.pop(name, None)  # first, so that two large results never coexist
            self._memo[name] = inputs, compute()
        result: T = self._memo[name][1]
        return result


def begin_run() -> None:
    """Stops resending widget values, unless the app started this run itself.

    A value is sent once, and is lost if the next run reaches the browser before it is drawn.
    """
    if not st.session_state.pop(_IS_AUTOMATIC, False):
        st.session_state[_JUST_SET] = set()


def rerun() -> None:
    """Starts a run that the visitor did not cause."""
    st.session_state[_IS_AUTOMATIC] = True
    st.rerun()


def enter_page(route: str) -> None:
    """Has every widget's value sent again after a page switch, which makes the widgets anew."""
    if st.session_state.get("page") != route:
        st.session_state["page"] = route
        for key in [each for each in st.session_state if _WIDGET in str(each)]:
            del st.session_state[key]
