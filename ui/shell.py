"""The frame round every page: navigation and the sidebar."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from tokenloupe.ui import assets, launch, remembering, routes, running, sidebar, status, workspace
from tokenloupe.ui.share import widgets as share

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
        st.Page(routes.PIPELINE, title="Pipeline", icon=routes.PIPELINE_ICON, url_path="home"),
        st.Page(routes.PIPELINE, title="Pipeline", visibility="hidden"),
        st.Page(routes.COMPARE, title="Compare", icon=":material/compare_arrows:"),
        st.Page(routes.DIAGNOSE, title="Diagnose", icon=routes.DIAGNOSE_ICON),
        st.Page(routes.VOCABULARY, title="Vocabulary", icon=routes.VOCABULARY_ICON),
        st.Page(routes.LEARN, title="Learn", icon=routes.LEARN_ICON),
    ]


def run(all_pages: Sequence[st.Page]) -> None:
    _set_up_page()
    page = st.navigation(all_pages)
    if _HAS_ARRIVED not in st.session_state:
        st.session_state[_HAS_ARRIVED] = True
        if launch.settings.second and not page.url_path:  # started as `tokenloupe A B`
            st.switch_page(routes.COMPARE)
    twin = _TWIN_IS_CURRENT * (page.url_path == "pipeline")
    st.html(f"<style>{assets.APP_CSS}{twin}</style>")
    st.logo(assets.LOGO, size="large")
    workspace.current().begin_run()
    remembering.enter_page(page.url_path)
    with running.guarded():
        with st.sidebar:
            sidebar.show(workspace.current(), _route(page))
        with st.container(key="above_page"):  # always there, so that the page is not mounted anew
            share.arrival(workspace.current())
            if _route(page) not in ("diagnose", "learn"):
                status.fallback_line(workspace.current())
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
