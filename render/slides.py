"""Builds the slides that Present shows (browser/slides.js).

A slide is a title and any blocks of blocks.py or trace_blocks.py. One call puts a Present button
for a list of slides on a page:

    from tokenloupe.ui.widgets.basic import present

    slides = [
        slide("BPE", prose("The **most frequent** pair is merged.")),
        slide("Training", *round_blocks(step), step=(step, last)),
    ]
    present("train_present", slides, on_request)

The browser sizes each slide, and splits one that is too tall between its lines. A model panel or
a token table in a `stages` block gets slides of its own.

On a slide with `step`, ↓ and ↑ call `on_request({"step": number})`. Store the number, and build the
slides from it. The blocks' own requests, such as `{"pin": position}`, arrive there too. Draw the
button at the same place on every run, or Streamlit mounts it anew, which closes the slides.

A new kind of block needs type of at least 0.76rem, which is 18 px at 1280 x 720.
"""

import re
from typing import Any

from tokenloupe.render.blocks import Block

Slide = dict[str, Any]

_EMPHASIS = re.compile(r"\*\*(?P<strong>.+?)\*\*|`(?P<code>.+?)`|(?P<span>.[^*`]*)", re.DOTALL)


def slide(
    title: str, *blocks: Block, step: tuple[int, int] | None = None, step_name: str = "step"
) -> Slide:
    """Builds a slide. `step` is the current step and the last one, counted from 0."""
    return {"title": title, "blocks": blocks, "step": step, "step_name": step_name}


def prose(markdown: str) -> Block:
    """Builds paragraphs from Markdown that has only `**bold**` and code spans."""
    paragraphs = [
        [(match.lastgroup, match[match.lastindex or 0]) for match in _EMPHASIS.finditer(paragraph)]
        for paragraph in markdown.split("\n\n")
    ]
    return {"kind": "prose", "paragraphs": paragraphs}
