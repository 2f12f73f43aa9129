"""Runs a part of the app so that no traceback reaches the visitor."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.limits import OUT_OF_MEMORY
from tokenloupe.ui.state import persistent
from tokenloupe.ui.widgets.basic import show_error


@st.fragment
def guarded_fragment(show: Callable[[], None]) -> None:
    """Runs `show` as a fragment, so that a keystroke in it reruns nothing else."""
    run = get_script_run_ctx()
    if run and run.fragment_ids_this_run:
        persistent.begin_run()
    with guarded():
        show()


@contextmanager
def guarded() -> Iterator[None]:
    try:
        yield
    except TokenizerError as error:
        show_error("", error)
    except MemoryError:
        st.error(OUT_OF_MEMORY)
    except Exception:
        logging.getLogger(__name__).exception("The page failed")
        st.error(
            "Tokenloupe ran into a fault of its own on this input. What you entered is kept, and "
            "the details are in the server's log."
        )
