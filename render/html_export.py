"""Exports a trace as a self-contained HTML file, drawn by the app's own browser code."""

import json
import tomllib
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from tokenloupe.engine import DecodeTrace, Trace
from tokenloupe.engine.text import printable
from tokenloupe.render import assets
from tokenloupe.render.pipeline.model_work import Pin, work_view
from tokenloupe.render.pipeline.result import result_view
from tokenloupe.render.pipeline.view import decode_view, trace_view
from tokenloupe.render.pipeline.window import window_on_text

VERSION = 1
MAX_CHARACTERS, MAX_IDS = 3000, 1200  # whose stages are drawn; they take 2 MB per thousand
MAX_PANELS = 600  # in one window

_THEME = Path(__file__).parents[1] / ".streamlit" / "config.toml"
_COLOURS = {
    "primaryColor": "--st-primary-color",
    "backgroundColor": "--st-background-color",
    "secondaryBackgroundColor": "--st-secondary-background-color",
    "textColor": "--st-text-color",
}
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Tokenloupe">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{css}</style>
<header>{heading}</header>
<main></main>
<script type="application/json" id="trace">{data}</script>
<script type="module">{js}</script>
</html>
"""


def as_html(result: Trace | DecodeTrace, title: str = "", about: str = "") -> str:
    """Returns the page. `title` names the tokenizer, and `about` describes it."""
    windows = list(_windows(result))
    last = windows[-1]["view"]["window"]
    notes = [f"{about}."] if about else []
    if isinstance(result, Trace) and not result.add_special_tokens:
        notes.append("No special tokens were added.")
    if last["end"] < last["total"]:
        part = f"{last['end']:,} of {last['total']:,} {last['unit']}"
        notes.append(f"This file has all tokens, and the stages of the first {part}.")
    data = {"windows": windows, "result": result_view(result)}
    return html_page("export", data, title, " ".join(notes))


def html_page(component: str, data: dict[str, Any], title: str, caption: str = "") -> str:
    """Returns a page on which render/browser/components/COMPONENT.js draws `data`."""
    name, caption = escape(printable(title)), escape(printable(caption))
    text = json.dumps({"version": VERSION, **data}, separators=(",", ":"))
    return _PAGE.format(
        title=name or "A trace",
        heading=(f"<h1>{name}</h1>" if name else "") + (f"<p>{caption}</p>" if caption else ""),
        css=_theme() + assets.bundle(component).css,
        data=text.replace("<", "\\u003c"),  # so that no token can end the script
        js=assets.bundle(component).js,
    )


def _windows(result: Trace | DecodeTrace) -> Iterator[dict[str, Any]]:
    """Yields overlapping windows that cover the start of the text."""
    position, limit = 0, MAX_CHARACTERS if isinstance(result, Trace) else MAX_IDS
    while True:
        if isinstance(result, Trace):
            view, works = trace_view(result, position), _works(result, position)
        else:
            view, works = decode_view(result, position), []
        yield {"view": view, "works": works}
        window = view["window"]
        if window["end"] >= min(window["total"], limit):
            return
        position = window["end"] + (window["end"] - window["start"]) // 5


def _works(trace: Trace, position: int) -> list[dict[str, Any]]:
    """Returns the model's work on each pre-token in the window. A long one comes in excerpts."""
    window = window_on_text(trace, position)
    works: list[dict[str, Any]] = []
    for index in window.pieces(trace.pre_tokens) if trace.model_step else ():
        start, end = trace.pre_tokens.span(index)
        at: int | None = max(start, window.start)
        while at is not None and len(works) < MAX_PANELS:
            work = work_view(trace, window, Pin(at, index)) if window.holds(at) else None
            works += [work] if work else []
            following = max(work["subject"]["span"][1], at + 1) if work else end
            at = following if work and work["is_excerpt"] and following < end else None
    return works


def _theme() -> str:
    themes = tomllib.loads(_THEME.read_text(encoding="utf-8"))["theme"]
    light, dark = (
        ":root{" + "".join(f"{css}:{themes[name][key]};" for key, css in _COLOURS.items()) + "}"
        for name in ("light", "dark")
    )
    return f"{light}@media (prefers-color-scheme:dark){{{dark}}}"
