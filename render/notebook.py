"""Displays a trace in a notebook's output cell."""

from dataclasses import dataclass
from html import escape

from tokenloupe.engine import DecodeTrace, TokenizerError, Trace


@dataclass(frozen=True, repr=False)
class NotebookTrace:
    html: str
    height: int

    def _repr_html_(self) -> str:
        # An iframe isolates the styles and key handlers from the notebook and other traces.
        attributes = f'title="Trace" style="width:100%;height:{self.height:d}px;border:0"'
        return (
            f'<iframe {attributes} sandbox="allow-scripts" srcdoc="{escape(self.html)}"></iframe>'
        )

    def __repr__(self) -> str:
        return "<A Tokenloupe trace. Display it in a notebook, or read its .html.>"


def show(trace: Trace | DecodeTrace, *, height: int = 720) -> NotebookTrace:
    """Returns a displayable trace. Make it the last line of a cell, or pass it to `display`."""
    from tokenloupe.render.html_export import as_html  # deferred: it imports pandas

    if not isinstance(trace, Trace | DecodeTrace):
        raise TokenizerError(f"Expected tokenizer.trace(text), not a {type(trace).__name__}.")
    return NotebookTrace(as_html(trace), int(height))
