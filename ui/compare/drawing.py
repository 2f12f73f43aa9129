"""The Compare page's browser components."""

from __future__ import annotations

from collections.abc import Iterable

from tokenloupe.render import assets
from tokenloupe.render.blocks import Block
from tokenloupe.render.pipeline.view import View
from tokenloupe.ui.widgets.basic import OnRequest, component


def blocks(key: str, content: Iterable[Block], on_request: OnRequest | None = None) -> None:
    view = {"blocks": list(content)}
    component("blocks", assets.BLOCKS_JS, assets.COMPARE_CSS, view, key, on_request)


def side_by_side(view: View, on_request: OnRequest) -> None:
    js, css = assets.SIDE_BY_SIDE_JS, assets.COMPARE_CSS
    component("side_by_side", js, css, view, "side_by_side", on_request)
