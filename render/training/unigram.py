"""Shows one step of training a Unigram."""

from collections import Counter
from heapq import nlargest

from tokenloupe.engine.training import UnigramStep, UnigramTraining, segmentations
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import Block, table
from tokenloupe.render.trace_blocks import chips, sentence
from tokenloupe.render.training.curve import curve
from tokenloupe.render.training.step_view import SLIDE, Room, StepView, chip, tokenized_corpus

MAX_WORD_LENGTH = 10  # of the word whose segmentations are shown


def unigram_view(training: UnigramTraining, step: int, corpus: str, room: Room) -> StepView:
    steps, current = training.steps, training.steps[step]
    following = steps[step + 1] if step + 1 < len(steps) else None
    pruned = current.probabilities.keys() - (following or current).probabilities.keys()
    figures = [
        (f"{step:,}", f"of {count(len(steps) - 1, 'step')}"),
        (f"{current.round}", f"of {count(steps[-1].round, 'round')}"),
        (f"{current.entries:,}", f"entries, {steps[-1].entries:,} at the end"),
        (f"{current.log_likelihood:,.2f}", "log-likelihood"),
    ]
    if pruned:
        working = [_losses(current, len(pruned), room, are_kept=each) for each in (False, True)]
    else:
        working = [_expectation(current, corpus, room), _maximization(current, following, room)]
    points = list(enumerate(each.log_likelihood for each in steps))
    return StepView(
        {"kind": "figures", "figures": figures},
        sentence(_next_step(current, following)),
        working,
        _vocabulary(current, pruned, room),
        tokenized_corpus(
            training.tokenizer(step),
            corpus,
            room,
            lambda tokens: {at for at, token in enumerate(tokens) if token in pruned},
        ),
        curve("Step", "Log-likelihood of the corpus", {"": points}, points[step]),
    )


def _next_step(current: UnigramStep, following: UnigramStep | None) -> str:
    if following is None:
        return f"Training is complete, with {current.entries:,} entries."
    if following.made_by == "pruning":
        removed = current.entries - following.entries
        which = "the piece" if removed == 1 else f"the {removed:,} pieces"
        return f"Next, pruning removes {which} whose loss would lower the log-likelihood least."
    seed = (
        "The seed is each character, and substrings that repeat. "
        if current.made_by == "seed"
        else ""
    )
    gain = max(0.0, following.log_likelihood - current.log_likelihood)
    return f"{seed}Next, EM makes the expected counts the probabilities, and gains {gain:,.2f}."


def _expectation(current: UnigramStep, corpus: str, room: Room) -> Block:
    """Shows how one word's count is shared among its segmentations."""
    words = corpus.lstrip()[: SLIDE.characters].replace("▁", " ").split() or [""]
    word = "▁" + max(words, key=len)[:MAX_WORD_LENGTH]
    ways = nlargest(room.rows, segmentations(word, current.probabilities), key=lambda way: way[1])
    rows = [(list(map(chip, pieces)), _percent(share)) for pieces, share in ways]
    return table(["Segmentation", ">Share"], rows, title="Expectation, in one word")


def _maximization(current: UnigramStep, following: UnigramStep | None, room: Room) -> Block:
    before, counts = current.probabilities, current.expected_counts
    if following is None:
        rows = [
            [chip(piece), _amount(counts[piece]), _percent(probability)]
            for piece, probability in Counter(before).most_common(room.rows)
        ]
        return table(["Piece", ">Count", ">Probability"], rows, title="Most probable pieces")
    after = following.probabilities
    moved = nlargest(room.rows, before, key=lambda piece: abs(after[piece] - before[piece]))
    rows = [[chip(p), _amount(counts[p]), _percent(before[p]), _percent(after[p])] for p in moved]
    headings = ["Piece", ">Count", ">Now", ">Next"]
    return table(headings, rows, title="Maximization: the largest changes")


def _losses(current: UnigramStep, pruned: int, room: Room, *, are_kept: bool) -> Block:
    """Lists the costliest pieces of those that stay, or of those that go."""
    losses = current.losses[pruned:] if are_kept else current.losses[:pruned]
    rows = [
        (chip(piece, "" if are_kept else "merging"), list(map(chip, replacement)), _amount(loss))
        for piece, loss, replacement in losses[::-1][: room.rows]
    ]
    title = f"{'Kept' if are_kept else 'Removed'}: {len(losses):,}, highest loss first"
    return table(["Piece", "Without it", ">Loss"], rows, title=title)


def _vocabulary(current: UnigramStep, pruned: set[str], room: Room) -> Block:
    ranked = Counter(current.probabilities).most_common(room.entries)
    cells = [
        chip(piece, "merging" if piece in pruned else "") | {"below": _percent(probability)}
        for piece, probability in ranked
    ]
    is_whole = len(ranked) == len(current.probabilities)
    aside = "▁ starts a word. Under each piece is its probability."
    return chips("Vocabulary" if is_whole else "Most probable entries", cells, aside=aside)


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "<0.1%"


def _amount(value: float) -> str:
    return f"{value:z,.2f}" if value < 100 else f"{value:,.0f}"
