"""Runs a part of the app so that no traceback reaches the visitor."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.limits import OUT_OF_MEMORY
from tokenloupe.ui.state import memory, persistent
from tokenloupe.ui.widgets.basic import show_error

_WANTS_PAGE_RUN = "wants_page_run"


def begin_fragment() -> bool:
    """Returns whether this run is of fragments alone, and if so begins it."""
    run = get_script_run_ctx()
    if is_alone := bool(run and run.fragment_ids_this_run):
        persistent.begin_run()
    return is_alone


@st.fragment
def guarded_fragment(show: Callable[[], None]) -> None:
    """Runs an editor and its first result as a fragment, so that a keystroke costs little."""
    if st.session_state.pop(_WANTS_PAGE_RUN, False):
        st.rerun()
    with guarded():
        show()


def ask_for_page_run() -> None:
    """Has the rest of the page follow a widget in `guarded_fragment`. Call it from the callback."""
    st.session_state[_WANTS_PAGE_RUN] = True


@contextmanager
def guarded() -> Iterator[None]:
    try:
        with memory.growth_limit():
            yield
    except TokenizerError as error:
        show_error("", error)
    except CancelledError:
        pass  # a later run, on another text, has taken this one's place
    except MemoryError:
        st.error(OUT_OF_MEMORY)
    except Exception:
        logging.getLogger(__name__).exception("The page failed")
        st.error(
            "Tokenloupe ran into a fault of its own on this input. What you entered is kept, and "
            "the details are in the server's log."
        )
