"""An audit in words and figures, for both the page and the terminal."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from tokenloupe.engine.corpus import PERCENTILES, Audit, Cell, Counts, Loss, TokenizerAudit
from tokenloupe.engine.text import printable
from tokenloupe.engine.wording import count, join_and, one_or_many

LANGUAGE_COLUMNS = ("language", "lang", "locale")
SLIGHT_LOSS = 0.001  # as a share of the characters
LIMIT_SOURCES = {
    "max_length": "as you set it",
    "model_max_length": "from model_max_length",
    "truncation": "from the file's truncation",
}


class Summary(NamedTuple):
    level: Literal["fine", "cut", "lost"]
    sentence: str
    aside: str


def percent(part: int, whole: int) -> str:
    """Formats a share, and never rounds it to none or all."""
    share = 100 * part / max(whole, part, 1)
    if 0 < share < 0.1 or 99.9 < share < 100:
        return "<0.1%" if share < 1 else ">99.9%"
    digits = 0 if 10 <= share <= 99 else 1
    return f"{share:.{digits}f}".removesuffix(".0") + "%"


def numbered(names: Sequence[str]) -> list[str]:
    """Numbers the names that repeat."""
    return [
        f"{name} ({names[: at + 1].count(name)})" if name in names[:at] else name
        for at, name in enumerate(names)
    ]


def language_column(names: Iterable[str]) -> str | None:
    return next((name for name in names if name.lower() in LANGUAGE_COLUMNS), None)


def summary(audit: Audit) -> Summary:
    if len(audit.tokenizers) == 1:
        return summary_of_one(audit.tokenizers[0])
    pairs = list(zip(audit.tokenizers, audit.cells(None, audit.group_names[0]), strict=True))
    best = {printable(each.name): cell.counts.tokens for each, cell in pairs if cell.is_best}
    if not best:
        least = min(
            audit.tokenizers, key=lambda it: (it.total.failed_rows, it.total.lost_characters)
        )
        aside = f"{printable(least.name)} loses the least: {_losses(least.total)}."
        return Summary("lost", "Every tokenizer loses text.", aside)
    tokens = f"{one_or_many(best, 'needs', 'need')} the fewest tokens"
    sentence = f"{join_and(best, 8)} {tokens} without losing text: {min(best.values()):,}."
    return Summary("fine", sentence, _lossy_tokenizers(audit, min(best.values())))


def _lossy_tokenizers(audit: Audit, fewest: int) -> str:
    """Names those that lose text, first any that beats `fewest` tokens and loses very little."""
    sentences, others = [], []
    for each in audit.tokenizers:
        total, name = each.total, printable(each.name)
        is_slight = total.lost_characters < SLIGHT_LOSS * total.characters and not total.failed_rows
        if total.tokens < fewest and is_slight:
            saving = percent(fewest - total.tokens, fewest)
            lost = count(total.lost_characters, "character")
            sentences.append(f"{name} needs {saving} fewer, but loses {lost}.")
        elif total.loses_text:
            others.append(name)
    if others:
        sentences.append(f"{join_and(others, 8)} {one_or_many(others, 'loses', 'lose')} text.")
    return " ".join(sentences)


def summary_of_one(audit: TokenizerAudit) -> Summary:
    total, name, cut = audit.total, printable(audit.name), _over_limit(audit)
    if total.failed_rows and not total.lossy_rows:
        rows = f"{total.failed_rows:,} of {count(total.rows, 'row')}"
        return Summary("lost", f"{name} fails on {rows}.", cut)
    if total.loses_text:
        rows = f"{total.lossy_rows + total.failed_rows:,} of {count(total.rows, 'row')}"
        aside = f"{_losses(total)}. {cut}".strip()
        return Summary("lost", f"{name} loses text in {rows}.", aside)
    if cut:
        rows = f"{audit.rows_over_limit:,} of {count(total.rows, 'row')}"
        return Summary(
            "cut", f"{name} would truncate {rows}.", f"{cut} No character is unknown or dropped."
        )
    aside = (
        f"No row is over the limit of {count(audit.limit.tokens, 'token')}." if audit.limit else ""
    )
    return Summary("fine", f"{name} loses no text in {count(total.rows, 'row')}.", aside)


def _losses(counts: Counts) -> str:
    parts = [
        (counts.unknown_characters, "unknown character"),
        (counts.dropped_characters, "dropped character"),
        (counts.failed_rows, "failed row"),
    ]
    return join_and([count(*part) for part in parts if part[0]])


def _over_limit(audit: TokenizerAudit) -> str:
    if not (audit.limit and (rows := audit.rows_over_limit)):
        return ""
    return (
        f"The limit of {audit.limit.tokens:,} cuts {count(audit.tokens_cut, 'token')} "
        f"from {count(rows, 'row')}."
    )


def corpus_line(audit: Audit) -> str:
    rows = count(audit.rows_in_file, "row")
    return (
        f"A sample of {audit.rows:,} of {rows}." if audit.rows < audit.rows_in_file else f"{rows}."
    )


def percentiles(audit: TokenizerAudit) -> list[tuple[str, int]]:
    names = {50: "median", 100: "longest"}
    return [(names.get(at, f"p{at}"), audit.lengths.percentile(at)) for at in (*PERCENTILES, 100)]


def length_note(audit: TokenizerAudit) -> str:
    special, limit = audit.special_tokens_per_row, audit.limit
    unit = f"In tokens, with {count(special, 'special token')}." if special else "In tokens."
    if limit is None:
        return f"{unit} The tokenizer's files set no limit."
    return f"{unit} The limit is {limit.tokens:,}, {LIMIT_SOURCES[limit.source]}."


def answers_line(audit: TokenizerAudit) -> str:
    """Says what the assistant masks hold, or nothing if the rows are not conversations."""
    if (answers := audit.answers) is None:
        return ""
    sentences = [f"{percent(answers.tokens, audit.total.tokens)} of the tokens carry loss."]
    if audit.limit:
        sentences.append(
            f"The limit cuts {answers.tokens_cut:,} of them, and the whole answer in "
            f"{count(answers.rows_cut_off, 'row')}."
        )
    if answers.rows_without:
        sentences.append(f"{count(answers.rows_without, 'row has', 'rows have')} no answer.")
    return " ".join([*sentences, "Characters are those of the messages, without the template."])


def fate_of(loss: Loss) -> str:
    return loss.fate if loss.is_lost_alone else f"{loss.fate} in context"


def rate_of(cell: Cell) -> str:
    rate = cell.counts.tokens_per_character
    return "–" if rate is None else f"{rate:.3f}"


def relative_cost_of(cell: Cell) -> str:
    return "–" if cell.relative_cost is None else f"×{cell.relative_cost:.2f}"


def loss_of(counts: Counts) -> str:
    """Returns the mark of a cell that loses text, or nothing."""
    if counts.failed_rows:
        return f"{counts.failed_rows:,} failed"
    return f"{percent(counts.lost_characters, counts.characters)} lost" if counts.lossy_rows else ""
