"""The live views of the lessons that do more than encode: a chat template, and training."""

from collections.abc import Callable, Sequence

from tokenloupe.engine.chat import Chat
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.training import (
    Pair,
    Score,
    UnigramTraining,
    WordPieceTraining,
    joined,
    train_unigram,
    train_wordpiece,
)
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import Block, remark, table
from tokenloupe.render.cells import cell
from tokenloupe.render.chat.view import Side, conversation_block
from tokenloupe.render.trace_blocks import MAX_CHARACTERS, chips, halves
from tokenloupe.ui.state import loading

TEMPLATE = """\
{%- for message in messages %}
  {{- "<|turn|>" + message.role + "\\n" }}
  {{- message.content + "<|end|>\\n" }}
{%- endfor %}
{%- if add_generation_prompt %}
  {{- "<|turn|>assistant\\n" }}
{%- endif %}"""
EARLIER_TURNS = [("user", "Is the sea calm?"), ("assistant", "Yes, it is.")]

MERGES = 6
PAIRS = 5
LONGER_PIECES = 4  # that Unigram may keep
MAX_PIECES_SHOWN = 10
LOSSES_SHOWN = 3  # from each end of the ranking

Trainings = dict[Score, WordPieceTraining]


def chat(text: str) -> Chat:
    turns = [*EARLIER_TURNS, ("user", text[:MAX_CHARACTERS])]
    messages = [{"role": role, "content": content} for role, content in turns]
    folder = loading.open_sample("chat").folder
    return folder.chat(messages, add_generation_prompt=True, template=TEMPLATE)


def template_blocks(_: Chat) -> list[Block]:
    return [{"kind": "template", "template": TEMPLATE}]


def chat_blocks(result: Chat) -> list[Block]:
    return [conversation_block(Side("", TEMPLATE, result))]


def wordpiece(corpus: str) -> Trainings:
    rows = [corpus[:MAX_CHARACTERS]]
    scores: list[Score] = ["likelihood", "count"]
    return {
        score: finish(train_wordpiece(rows, score=score, max_merges=MERGES, recorded=PAIRS))
        for score in scores
    }


def pair_blocks(trainings: Trainings) -> list[Block]:
    def ranking(title: str, pairs: Sequence[Pair], score: Callable[[Pair], str]) -> list[Block]:
        rows = [[cell(pair.left), cell(pair.right), score(pair)] for pair in pairs]
        return [table(["Left", "Right", ">Score"], rows, title=title)]

    def likelihood(pair: Pair) -> str:
        parts = f"{pair.left_occurrences} × {pair.right_occurrences}"
        return f"{pair.occurrences} / ({parts}) = {pair.likelihood:.2f}"

    first = trainings["likelihood"].steps[0]
    if not first.candidates:
        return [remark("Every word is one character, so there is no pair to merge.")]
    return [
        halves(
            ranking("By likelihood", first.candidates, likelihood),
            ranking(
                "By count, as BPE does", first.most_frequent, lambda pair: str(pair.occurrences)
            ),
        )
    ]


def merge_blocks(trainings: Trainings) -> list[Block]:
    def merges(score: Score) -> Block:
        steps = trainings[score].steps
        cells = [cell(joined(step.candidates[0])) for step in steps[:-1]]
        tokens = f"The corpus goes from {steps[0].tokens} to {count(steps[-1].tokens, 'token')}."
        return chips(f"By {score}", cells, aside=tokens)

    return [halves([merges("likelihood")], [merges("count")])]


def unigram(corpus: str) -> UnigramTraining:
    corpus = corpus[:MAX_CHARACTERS]
    alphabet = {"<unk>", "▁", *"".join(corpus.split())}
    return finish(train_unigram([corpus], len(alphabet) + LONGER_PIECES))


def seed_blocks(training: UnigramTraining) -> list[Block]:
    """Shows the longer pieces before and after the first round's EM."""
    steps = [step for step in training.steps if step.round == 1]

    def pieces(title: str, at: int) -> Block:
        probabilities = steps[at].probabilities
        longer = [piece for piece in probabilities if len(piece) > 1]
        longer.sort(key=probabilities.__getitem__, reverse=True)
        cells = [cell(p) | {"below": f"{probabilities[p]:.1%}"} for p in longer[:MAX_PIECES_SHOWN]]
        shown = f"{len(cells)} of {count(len(longer), 'longer piece')}"
        return chips(title, cells, aside=f"{shown}. Log-likelihood: {steps[at].log_likelihood:.1f}")

    return [pieces("The seed", 0), pieces(f"After {count(len(steps) - 1, 'step')} of EM", -1)]


def pruning_blocks(training: UnigramTraining) -> list[Block]:
    """Shows the two ends of the last pruning's ranking."""
    prunings = [at for at, step in enumerate(training.steps) if step.losses]
    if not prunings:
        return [remark("The seed is small enough as it is, so nothing is pruned.")]
    losses, after = training.steps[prunings[-1]].losses, training.steps[prunings[-1] + 1]
    ends = {each.piece: each for each in (*losses[:LOSSES_SHOWN], *losses[-LOSSES_SHOWN:])}
    rows = [
        [
            cell(piece),
            list(map(cell, replacement)),
            f"{loss:z.2f}",
            "Kept" if piece in after.probabilities else "Removed",
        ]
        for piece, loss, replacement in ends.values()
    ]
    return [table(["Piece", "Spelled without it", ">Loss", "Outcome"], rows)]


def vocabulary_blocks(training: UnigramTraining) -> list[Block]:
    longer = [piece for piece in training.steps[-1].probabilities if len(piece) > 1]
    return [chips("", list(map(cell, longer)), aside="Every character stays too.")]
