"""The frame round every page: navigation and the sidebar."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from tokenloupe.render import assets
from tokenloupe.ui import launch, navigation
from tokenloupe.ui.share import button as share
from tokenloupe.ui.sidebar import source_picker, status
from tokenloupe.ui.state import persistent, session
from tokenloupe.ui.widgets import error_guard

_FRAME_IS_DRAWN = "frame_is_drawn"
_HAS_ARRIVED = "has_arrived"
# The navigation marks no page while the hidden twin is open.
_TWIN_IS_CURRENT = """
[data-testid="stSidebarNav"] li:first-child a { background: rgb(151 166 195 / 0.25); }
[data-testid="stSidebarNav"] li:first-child a p { font-weight: 600; }
"""


def pages() -> list[st.Page]:
    return [
        # The default page answers only at "/", so a hidden twin answers at "/pipeline".
        st.Page(
            navigation.PIPELINE, title="Pipeline", icon=navigation.PIPELINE_ICON, url_path="home"
        ),
        st.Page(navigation.PIPELINE, title="Pipeline", visibility="hidden"),
        st.Page(navigation.COMPARE, title="Compare", icon=":material/compare_arrows:"),
        st.Page(navigation.DIAGNOSE, title="Diagnose", icon=navigation.DIAGNOSE_ICON),
        st.Page(navigation.VOCABULARY, title="Vocabulary", icon=navigation.VOCABULARY_ICON),
        st.Page(navigation.LEARN, title="Learn", icon=navigation.LEARN_ICON),
    ]


def run(all_pages: Sequence[st.Page]) -> None:
    _set_up_page()
    page = st.navigation(all_pages)
    if _HAS_ARRIVED not in st.session_state:
        st.session_state[_HAS_ARRIVED] = True
        if launch.settings.second and not page.url_path:  # started as `tokenloupe A B`
            st.switch_page(navigation.COMPARE)
    twin = _TWIN_IS_CURRENT * (page.url_path == "pipeline")
    st.html(f"<style>{assets.APP_CSS}{twin}</style>")
    st.logo(assets.LOGO, size="large")
    session.current().begin_run()
    persistent.enter_page(page.url_path)
    with error_guard.guarded():
        with st.sidebar:
            source_picker.show(session.current(), _route(page))
        with st.container(key="above_page"):  # always there, so that the page is not mounted anew
            share.arrival(session.current())
            if _route(page) not in ("diagnose", "learn"):
                status.fallback_line(session.current())
        st.session_state[_FRAME_IS_DRAWN] = True
        page.run()


def _route(page: st.Page) -> str:
    return "pipeline" if page.url_path in ("", "home") else page.url_path


def _set_up_page() -> None:
    st.set_page_config("Tokenloupe", assets.ICON, layout="wide", initial_sidebar_state=340)


def require_frame() -> None:
    """On a cold server, a link to a page runs that page without app.py. This starts it again."""
    if not st.session_state.pop(_FRAME_IS_DRAWN, False):
        _set_up_page()  # or the page's own icon is fetched from Google
        st.navigation(pages())
        st.rerun()
