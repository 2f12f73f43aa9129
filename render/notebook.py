"""A trace in a notebook's output cell."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape

from tokenloupe.engine import DecodeTrace, TokenizerError, Trace


@dataclass(frozen=True, repr=False)
class Shown:
    html: str
    height: int

    def _repr_html_(self) -> str:
        # A frame keeps its styles and keys apart from the notebook's, and from other traces'.
        looks = f'title="Trace" style="width:100%;height:{self.height:d}px;border:0"'
        return f'<iframe {looks} sandbox="allow-scripts" srcdoc="{escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return "<A Tokenloupe trace. It is drawn where HTML can be shown; .html is the page.>"


def show(trace: Trace | DecodeTrace, *, height: int = 720) -> Shown:
    """Make it the last line of a cell, or pass it to `display`."""
    from tokenloupe.render.html_export import as_html  # late, for it imports pandas

    if not isinstance(trace, Trace | DecodeTrace):
        raise TokenizerError(f"Expected tokenizer.trace(text), not a {type(trace).__name__}.")
    return Shown(as_html(trace), int(height))
