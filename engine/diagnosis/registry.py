"""Registers rules. A rule is a `Code` and a `@check` that yields it, in one module of rules/."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from pkgutil import iter_modules
from typing import Literal, NamedTuple, TypeVar

from tokenloupe.engine.diagnosis import rules
from tokenloupe.engine.diagnosis.finding import Finding, Fix, Severity
from tokenloupe.engine.folder import TOKENIZER_NAME
from tokenloupe.engine.jobs import Progress

Findings = Iterator[Finding | Progress]  # a long check yields its progress too
Scope = Literal["folder", "tokenizer", "trace", "text"]
F = TypeVar("F", bound=Callable[..., Findings])

MAX_AFFECTED_TEXTS = 5000  # each is looked for in the user's text

CODES: dict[str, Code] = {}
CHECKS: list[Check] = []


@dataclass(frozen=True, eq=False)
class Code:
    """A kind of finding. Creating one registers it, for `--ignore` and for the docs."""

    name: str
    severity: Severity
    meaning: str
    explained_by: Sequence[Code] = ()  # it is omitted if one of these is reported
    per_pointer: bool = False  # one finding per place, omitted if another fault is found there

    def __post_init__(self) -> None:
        CODES[self.name] = self

    def at(
        self,
        pointers: str | Iterable[str],
        message: str,
        example: str | None = None,
        fix: Fix | None = None,
        *,
        file: str = TOKENIZER_NAME,
        affects: Iterable[str] = (),
    ) -> Finding:
        places = (pointers,) if isinstance(pointers, str) else tuple(dict.fromkeys(pointers))
        text, patch, changes_ids = fix or (None, None, False)
        return Finding(
            self.name,
            self.severity,
            places,
            message,
            example,
            patch,
            text,
            changes_ids,
            file,
            tuple(islice(affects, MAX_AFFECTED_TEXTS)),
        )


class Check(NamedTuple):
    run: Callable[..., Findings]
    order: int
    scope: Scope
    is_symptom: bool
    rerun_for: tuple[str, ...]
    is_cached: bool = False


def check(
    order: int = 100,
    scope: Scope = "tokenizer",
    *,
    is_symptom: bool = False,
    rerun_for: tuple[str, ...] = ("",),
    is_cached: bool = False,
) -> Callable[[F], F]:
    """Registers a check. Checks run by `order`, then by module name, then as they are written.

    folder      takes the `ModelFolder`, and runs even if its tokenizer does not load
    tokenizer   takes a `Context`, which has the loaded tokenizer and its folder
    trace       takes a `Context` and a `Trace` of the user's text, at every keystroke
    text        takes the same, but is too slow for that, so it runs only in a full diagnosis

    A symptom is an effect seen on test texts. It is omitted if another check reports its code.

    Checks run again to verify each fix. A slow one can list in `rerun_for` the only pointers at
    which a patch makes that necessary. It always runs again for its own fixes.

    A slow check that reads no other file than the tokenizer can set `is_cached`. Its findings are
    then reused for an equal tokenizer.
    """

    def register(function: F) -> F:
        CHECKS.append(Check(function, order, scope, is_symptom, rerun_for, is_cached))
        CHECKS.sort(key=lambda each: (each.order, each.run.__module__))
        return function

    return register


def import_rules() -> None:
    for module in iter_modules(rules.__path__):
        import_module(f"{rules.__name__}.{module.name}")
