"""Builds the view that browser/components/corpus.js draws."""

from math import log
from typing import Any, Literal, NamedTuple

from tokenloupe.engine.corpus import BY_SCRIPT, Audit, Cell, Example, TokenCount, TokenizerAudit
from tokenloupe.engine.text import character_name, printable, quoted
from tokenloupe.engine.wording import count
from tokenloupe.render.cells import cell, label
from tokenloupe.render.corpus import summary as words

Measure = Literal["rate", "relative"]
View = dict[str, Any]

MEASURES: dict[Measure, str] = {"rate": "Tokens per character", "relative": "Relative cost"}
MAX_LOSSES = 1000
MAX_LONGEST_ROWS = 3
MAX_UNUSED = 20
EXCERPT = 60  # characters
LEAD = 8  # characters that are shown before a difference


class Target(NamedTuple):
    """What a click opens on Pipeline."""

    tokenizer: int
    message: str
    text: str
    position: int = 0
    is_ids: bool = False


class AuditDrawer:
    """Draws an audit. Whatever can be opened holds an index into `targets`."""

    def __init__(self, audit: Audit, shown: int, measure: Measure, baseline: str) -> None:
        self.audit, self.shown, self.measure, self.baseline = audit, shown, measure, baseline
        self.targets: list[Target] = []
        self.view: View = {
            "summary": words.summary(audit)._asdict(),
            "heat_map": self._heat_map(),
            "details": self._details(audit.tokenizers[shown]),
        }

    def _opens(self, example: Example, message: str = "", tokenizer: int | None = None) -> int:
        at = self.shown if tokenizer is None else tokenizer
        row = f"{'A part of row' if example.is_part else 'Row'} {example.row:,}"
        message = f"{row}, with {self.audit.tokenizers[at].name}. {message}".strip()
        self.targets.append(Target(at, message, example.text, example.position))
        return len(self.targets) - 1

    def _heat_map(self) -> View:
        audit = self.audit
        table = {group: audit.cells(group, self.baseline) for group in (None, *audit.group_names)}
        exact = (each for cells in table.values() for each in cells if not each.counts.loses_text)
        values = [log(value) for each in exact if (value := self._value(each))]
        low, high = min(values, default=0), max(values, default=0)

        def drawn(at: int, each: Cell) -> View:
            counts, value = each.counts, self._value(each)
            figures = [words.rate_of(each), words.relative_cost_of(each)]
            heat = (log(value) - low) / (high - low) if value and high > low else 0
            note = f"{count(counts.tokens, 'token')} for {count(counts.characters, 'character')}."
            return {
                "figures": figures if self.measure == "rate" else figures[::-1],
                "heat": 0 if counts.loses_text else round(heat, 3),
                "loss": words.loss_of(counts),
                "is_best": each.is_best,
                "note": note + (f" Opens row {each.example.row:,}." if each.example else ""),
                "opens": self._opens(each.example, tokenizer=at) if each.example else None,
            }

        return {
            "title": f"By {printable(audit.group_by or BY_SCRIPT)}",
            "measures": MEASURES,
            "measure": self.measure,
            "baseline": printable(self.baseline),
            "names": [printable(each.name) for each in audit.tokenizers],
            "shown": self.shown,
            "rows": [
                {
                    "group": group,
                    "name": "All rows" if group is None else printable(group),
                    "is_baseline": group == self.baseline,
                    "rows": cells[0].counts.rows,
                    "cells": [drawn(at, each) for at, each in enumerate(cells)],
                }
                for group, cells in table.items()
            ],
        }

    def _value(self, each: Cell) -> float | None:
        return each.counts.tokens_per_character if self.measure == "rate" else each.relative_cost

    def _details(self, audit: TokenizerAudit) -> View:
        cut_off = audit.answers.examples if audit.answers else ()
        return {
            "summary": words.summary_of_one(audit)._asdict(),
            "figures": _figures(audit),
            "answers": words.answers_line(audit),
            "cut_off": [self._row(each, "Its answer is cut off.") for each in cut_off],
            "lengths": self._lengths(audit),
            "distinct_losses": len(audit.losses),
            "losses": [
                {
                    "character": cell(loss.character, mark=loss.fate),
                    "name": character_name(loss.character),
                    "fate": words.fate_of(loss),
                    "count": loss.occurrences,
                    **self._row(loss.example, f"{quoted(loss.character)} is {loss.fate}."),
                }
                for loss in audit.losses[:MAX_LOSSES]
            ],
            "failed_rows": audit.total.failed_rows,
            "failures": [
                self._row(each.example, each.error) | {"error": printable(each.error)}
                for each in audit.failures
            ],
            "changed_rows": audit.changed_rows,
            "changed": [self._changed(*each) for each in audit.changed],
            "words": [
                self._row(it.example, f"{quoted(it.word)} takes {count(it.tokens, 'token')}.")
                | {"text": label(it.word), "tokens": it.tokens, "count": it.occurrences}
                for it in audit.costly_words
            ],
            "commonest": list(map(self._token, audit.commonest_tokens)),
            "unused": list(map(self._token, audit.unused[:MAX_UNUSED])),
            "unused_entries": audit.unused_entries,
            "entries": audit.entries,
        }

    def _row(self, example: Example, message: str) -> View:
        text = printable(example.text[:EXCERPT])
        return {"row": example.row, "text": text, "opens": self._opens(example, message)}

    def _changed(self, example: Example, decoded: str | None) -> View:
        at = example.position
        return self._row(example, "It does not round-trip.") | {
            "before": label(example.text[max(at - LEAD, 0) : at]) if at else "",
            "text": label(example.text[at : at + EXCERPT]),
            "decoded": "cannot be decoded" if decoded is None else label(decoded),
        }

    def _lengths(self, audit: TokenizerAudit) -> View:
        limit = audit.limit.tokens if audit.limit else None
        return {
            "bins": audit.lengths.histogram(),
            "limit": limit,
            "percentiles": [(f"{n:,}", name) for name, n in words.percentiles(audit)],
            "note": words.length_note(audit),
            "longest": [
                self._row(example, f"It has {count(length, 'token')}.")
                | {"tokens": length, "is_over": bool(limit and length > limit)}
                for length, example in audit.longest_rows[:MAX_LONGEST_ROWS]
            ],
        }

    def _token(self, token: TokenCount) -> View:
        name, times = self.audit.tokenizers[self.shown].name, count(token.occurrences, "time")
        message = f"Token {token.id} of {name}, which the corpus uses {times}."
        self.targets.append(Target(self.shown, message, str(token.id), is_ids=True))
        return {
            "token": cell(token.text),
            "id": token.id,
            "count": token.occurrences,
            "opens": len(self.targets) - 1,
        }


def _figures(audit: TokenizerAudit) -> list[tuple[str, str, str]]:
    """Returns each figure with its name and its style."""
    total, rate = audit.total, audit.total.tokens_per_character
    figures = [(f"{total.tokens:,}", "tokens", ""), (f"{rate or 0:.3f}", "per character", "")]
    for number, name, mark in (
        (total.unknown_characters, "unknown", "unknown"),
        (total.dropped_characters, "dropped", "dropped"),
        (audit.rows_over_limit, "over the limit", "truncated"),
    ):
        if audit.limit or mark != "truncated":
            figures.append((f"{number:,}", name, mark if number else ""))
    counted = total.rows - total.failed_rows
    figures.append((words.percent(counted - audit.changed_rows, counted), "of rows round-trip", ""))
    return figures
