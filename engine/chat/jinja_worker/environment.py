"""The Jinja environment that transformers 5 gives a chat template."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace


class RefusalError(TemplateError):
    """The template called `raise_exception`."""


class Generation(Extension):
    """`{% generation %}` writes its body, and records where it is for the assistant mask."""

    tags = {"generation"}  # noqa: RUF012
    environment: "ChatEnvironment"

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("_mark"), [], [], body).set_lineno(line)

    def _mark(self, caller: Callable[[], str]) -> str:
        # As in transformers, text that a macro has not yet returned is not counted.
        text, start = caller(), self.environment.written
        self.environment.marks.append((start, start + len(text)))
        return text


class ChatEnvironment(ImmutableSandboxedEnvironment):
    def __init__(self) -> None:
        extensions = [Generation, "jinja2.ext.loopcontrols"]
        super().__init__(trim_blocks=True, lstrip_blocks=True, extensions=extensions)
        self.filters["tojson"] = _to_json
        self.globals.update(
            raise_exception=_raise_exception,
            strftime_now=lambda format: self.format_date(format),
            dict=_Dict(),
            namespace=_Namespace,
        )
        self.reset(datetime.now())

    def reset(self, now: datetime) -> None:
        self.now = now
        self.written = 0
        self.marks: list[tuple[int, int]] = []

    def format_date(self, format: str) -> str:
        return self.now.strftime(format)


def _to_json(
    value: Any,
    ensure_ascii: bool = False,
    indent: int | None = None,
    separators: tuple[str, str] | None = None,
    sort_keys: bool = False,
) -> str:
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


def _raise_exception(message: object) -> NoReturn:
    raise RefusalError(str(message))


class _Dict:
    """Builds dicts, without giving a template the class and its unbound methods."""

    fromkeys = staticmethod(dict.fromkeys)

    def __call__(self, /, *args: Any, **kwargs: Any) -> dict[Any, Any]:
        return dict(*args, **kwargs)


class _Namespace(Namespace):
    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        super().__init__()
        for name, value in dict(*args, **kwargs).items():
            self[name] = value

    def __setitem__(self, name: str, value: Any) -> None:
        if isinstance(name, str) and name.startswith("_"):
            raise SecurityError(f"A namespace's attribute cannot start with _, as {name} does.")
        super().__setitem__(name, value)
