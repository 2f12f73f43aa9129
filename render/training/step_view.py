"""The parts in which any trainer's step is shown, and their layout on the page and on slides."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tokenloupe.engine import Tokenizer
from tokenloupe.render.blocks import Block
from tokenloupe.render.cells import Cell, Group, lane, token_cell
from tokenloupe.render.slides import Slide, slide
from tokenloupe.render.trace_blocks import halves


class Room(NamedTuple):
    """How much of a step is shown."""

    rows: int
    entries: int
    characters: int


PAGE = Room(rows=8, entries=48, characters=400)
SLIDE = Room(rows=5, entries=36, characters=130)


class StepView(NamedTuple):
    figures: Block
    sentence: Block  # what happens next, and why
    working: Sequence[Block]  # one or two tables behind that
    vocabulary: Block
    corpus: Block
    curve: Block


def page_blocks(view: StepView) -> Iterator[Block]:
    left, right, *below = *view.working, view.vocabulary
    yield from (view.figures, view.sentence, halves([left], [right]))
    yield {"kind": "stack", "blocks": [view.corpus, *below, view.curve]}


def step_slides(name: str, view: StepView, step: int, last: int) -> Iterator[Slide]:
    working = halves(*([each] for each in view.working)) if view.working[1:] else view.working[0]
    for title, blocks in {
        "The next step": (view.sentence, working),
        "The corpus": (view.sentence, view.corpus),
        "The vocabulary": (view.vocabulary,),
        "The whole training": (view.curve,),
    }.items():
        yield slide(f"{name}: {title}", view.figures, *blocks, step=(step, last))


def chip(token: str, mark: str = "", *, in_bytes: bool = False) -> Cell:
    return token_cell(token, (0, 0), in_bytes, mark=mark)


def tokenized_corpus(
    tokenizer: Tokenizer, corpus: str, room: Room, marked: Callable[[Sequence[str]], set[int]]
) -> Block:
    """Tokenizes the start of the corpus. `marked` picks the tokens to highlight in a word."""
    text, in_bytes = corpus.lstrip(), tokenizer.pipeline.byte_level
    encoding = tokenizer.encode(text[: room.characters])
    groups = []
    for _, word in groupby(range(len(encoding)), encoding.word_ids.__getitem__):
        tokens = [encoding.tokens[at] for at in word]
        marks = dict.fromkeys(marked(tokens), "merging")
        cells = [chip(each, marks.get(at, ""), in_bytes=in_bytes) for at, each in enumerate(tokens)]
        groups.append(Group(cells=cells))
    part = "The corpus" if len(text) <= room.characters else "The start of the corpus"
    return {"kind": "lane", "title": f"{part} at this step", "lane": lane("tokens", groups)}
