"""The frame round every page: navigation and the sidebar."""

from collections.abc import Sequence
from functools import cache

import streamlit as st

from tokenloupe.engine import diagnose
from tokenloupe.engine.jobs import shared_pool
from tokenloupe.render import assets
from tokenloupe.ui import launch
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.saved_work import page_fragment, storage
from tokenloupe.ui.sidebar import panel, status
from tokenloupe.ui.state import loading, memory, persistent, visitors
from tokenloupe.ui.state.session import current
from tokenloupe.ui.widgets import error_guard

_FRAME_IS_DRAWN = "frame_is_drawn"
_HAS_ARRIVED = "has_arrived"
# The navigation marks no page while the hidden twin is open.
_TWIN_IS_CURRENT = """
[data-testid="stSidebarNav"] li:first-child a { background: rgb(151 166 195 / 0.25); }
[data-testid="stSidebarNav"] li:first-child a p { font-weight: 600; }
"""


def pages() -> list[st.Page]:
    first, *others = PAGES.values()
    return [
        # The default page answers only at "/", so a hidden twin answers at its route.
        st.Page(first.script, title=first.title, icon=first.icon, url_path="home"),
        st.Page(first.script, title=first.title, visibility="hidden"),
        *(st.Page(page.script, title=page.title, icon=page.icon) for page in others),
    ]


def run(all_pages: Sequence[st.Page]) -> None:
    _set_up_page()
    page = st.navigation(all_pages)
    twin = _TWIN_IS_CURRENT if page.url_path == "pipeline" else ""
    st.html(f"<style>{assets.read('styles/app.css')}{twin}</style>")
    st.logo(assets.read("logo.svg"), size="large")
    persistent.begin_run()
    persistent.enter_page(page.url_path)
    session = current()
    visitors.enter(session)
    memory.limit_workers()
    with error_guard.guarded():
        if not storage.restore(session):
            return
        if _HAS_ARRIVED not in st.session_state:
            st.session_state[_HAS_ARRIVED] = True
            is_new = not session.main.pending and "share" not in st.query_params
            if launch.settings.second and not page.url_path and is_new:  # `tokenloupe A B`
                st.switch_page(PAGES["compare"].script)
        with st.sidebar:
            panel.show(session, _route(page))
        with st.container(key="above_page"):  # always there, so that the page is not mounted anew
            status.messages(session)
            if _route(page) not in ("diagnose", "learn"):
                status.fallback_line(session)
        st.session_state[_FRAME_IS_DRAWN] = True
        with st.container(key="page"), error_guard.guarded():
            if all(request.is_picked for request in session.main.pending):
                page.run()
        if not st.session_state.pop(page_fragment.HAS_SAVED, False):
            storage.save(session)
        _start_a_worker()


@cache
def _start_a_worker() -> None:
    """Starts one once the first page is drawn, so that the first job need not wait for it."""
    shared_pool().submit(diagnose, loading.open_sample(panel.FIRST_SAMPLE.name).folder)


def _route(page: st.Page) -> str:
    return "pipeline" if page.url_path in ("", "home") else page.url_path


def _set_up_page() -> None:
    # Streamlit would fetch one of its own icons from Google.
    st.set_page_config("Tokenloupe", assets.read("icon.svg"), layout="wide")


def require_frame() -> None:
    """Reruns through app.py. On a cold server, a link to a page runs that page without it."""
    if not st.session_state.pop(_FRAME_IS_DRAWN, False):
        _set_up_page()  # or the page's own icon is fetched from Google
        st.navigation(pages())
        st.rerun()
