"""Runs a template on traced strings, to find the origin of each character that it writes."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import wraps
from os.path import commonprefix
from typing import Any

from jinja2 import Template, nodes, pass_context
from jinja2.runtime import Context
from jinja2.visitor import NodeTransformer

from .environment import ChatEnvironment
from .traced_text import Origin, Origins, codes_of, derived, joined, strings_in, traced

_STRING_FILTERS = [
    *("capitalize", "center", "e", "escape", "format", "indent", "lower", "replace", "safe"),
    *("title", "trim", "truncate", "upper", "wordwrap"),
]


class TracingEnvironment(ChatEnvironment):
    intercepted_binops = frozenset("+%")
    concat = staticmethod(joined)

    def __init__(self) -> None:
        super().__init__()
        for name in _STRING_FILTERS:
            self.filters[name] = self._keeping_origins(self.filters[name])
        to_json, join = self.filters["tojson"], self.filters["join"]

        @pass_context
        def traced_join(context: Context, items: Any, *args: Any, **kwargs: Any) -> Any:
            items = list(items)
            return derived(join(context.eval_ctx, items, *args, **kwargs), [*strings_in(items)])

        self.filters["join"], self.filters["string"] = traced_join, self._text
        self.filters["tojson"] = lambda v, *a, **k: self._serialized(to_json(v, *a, **k), v, "")
        for hook in (self._literal, self._write, self._concat, self._enter, self._visit):
            self.filters[hook.__name__] = _at_run_time(hook)

    def reset(self, now: datetime) -> None:
        super().reset(now)
        self.origins = Origins()
        self._loops: list[Any] = []  # the current item of each loop that is running

    def instrumented(self, source: str) -> Template:
        tree = _Instrumenter(self, source).visit(self.parse(source))
        return self.from_string(tree.set_environment(self))

    def traced_input(self, value: Any, path: tuple[str | int, ...]) -> Any:
        if isinstance(value, dict):
            return {
                self.traced_input(key, (*path, key)): self.traced_input(item, (*path, key))
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.traced_input(item, (*path, at)) for at, item in enumerate(value)]
        return self.origins.mark(value, Origin(path=path)) if isinstance(value, str) else value

    def format_date(self, format: str) -> str:
        return self.origins.mark(super().format_date(format), Origin(kind="date"))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        result = super().call_binop(context, operator, left, right)
        if not isinstance(result, str):
            return result
        if operator == "+" and len(result) == len(left) + len(right):
            return traced(result, codes_of(left) + codes_of(right))
        return derived(result, [*strings_in([left, right] if operator == "+" else right)])

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if hasattr(function, "__wrapped__"):  # the sandbox's own `str.format`
            result = super().call(context, function, *args, **kwargs)
            return derived(result, [*strings_in([args, list(kwargs.values())])])
        if not isinstance(text := getattr(function, "__self__", None), str):
            return super().call(context, function, *args, **kwargs)
        args = tuple(list(each) if isinstance(each, Iterator) else each for each in args)
        sources = strings_in(args if function.__name__ == "join" else text)
        return derived(super().call(context, function, *args, **kwargs), [*sources])

    def _keeping_origins(self, function: Callable[..., Any]) -> Callable[..., Any]:
        at = int(hasattr(function, "jinja_pass_arg"))  # such a filter takes a context first

        @wraps(function)
        def run(*args: Any, **kwargs: Any) -> Any:
            is_format = function.__name__ == "do_format"
            sources = strings_in(args[at + 1 :] if is_format else self._text(args[at]))
            return derived(function(*args, **kwargs), [*sources])

        return run

    def _text(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        is_python = value is None or isinstance(value, bool | dict | list | tuple)
        return self._serialized(str(value), value, "python") if is_python else str(value)

    def _serialized(self, text: str, value: Any, kind: str) -> Any:
        """Traces a value's text to the part of one message or tool that holds all of the value."""
        strings = list(strings_in(value))
        paths: Any = [self.origins[code].path for s in strings for code in set(codes_of(s))]
        path = tuple(commonprefix(paths))  # noqa: RUF071
        if len(path) < 2 and strings and path != ("tools",):
            return derived(text, strings)
        return self.origins.mark(text, Origin(path=path, kind=kind))

    def _literal(self, text: str, line: int) -> str:
        return self.origins.mark(text, Origin(line, self._turn(), kind="literal"))

    def _concat(self, parts: list[Any]) -> str:
        return joined(map(self._text, parts))

    def _write(self, value: Any, line: int) -> str:
        text, turn = self._text(value), self._turn()
        codes, table = codes_of(text), {}
        for code in set(codes):
            old = self.origins[code]
            new = Origin(old.line or line, old.turn if turn is None else turn, old.path, old.kind)
            table[ord(code)] = self.origins.code(new)
        return traced("".join([text, ""]), codes.translate(table))

    def _enter(self, is_starting: bool) -> None:
        if is_starting:
            self._loops.append(None)
        else:
            self._loops.pop()

    def _visit(self, item: Any, is_loop_item: bool) -> Any:
        """Notes a loop's item. In a loop over indexes, that is the first message to be assigned."""
        if is_loop_item or (
            self._loops and isinstance(self._loops[-1], int) and self._message(item) is not None
        ):
            self._loops[-1] = item
        return item

    def _turn(self) -> int | None:
        indexes = map(self._message, reversed(self._loops))
        return next((index for index in indexes if index is not None), None)

    def _message(self, item: Any) -> int | None:
        """Returns the index of a message, or of the one that a template made this dict from."""
        if isinstance(item, dict) and "role" in item:
            for text in strings_in([item["role"], item.get("content")]):
                match self.origins[codes_of(text)[-1]].path:
                    case ("messages", int(index), *_):
                        return index
        return None


def _at_run_time(hook: Callable[..., Any]) -> Callable[..., Any]:
    """Jinja evaluates a filter of constants as it compiles, unless the filter takes the context."""
    return pass_context(lambda _, *args: hook(*args))


def _hook(name: str, value: nodes.Expr, *constants: Any) -> nodes.Filter:
    arguments = [nodes.Const(each) for each in constants]
    return nodes.Filter(value, name, arguments, [], None, None, lineno=value.lineno)


class _Instrumenter(NodeTransformer):
    """Passes a template's literals, outputs and loop items through the environment's hooks."""

    def __init__(self, environment: ChatEnvironment, source: str) -> None:
        # A line break in a string literal is a new line of the template, but a \n is not.
        self._string_lines = {
            (line, "".join(lines)): lines
            for line, kind, raw in environment.lex(source)
            if kind == "string" and "\n" in raw
            for lines in [[_unescaped(each) for each in _lines(raw[1:-1])]]
        }

    def visit_Const(self, node: nodes.Const) -> nodes.Expr:  # noqa: N802
        if not isinstance(node.value, str):
            return node
        lines = self._string_lines.get((node.lineno, node.value), [node.value])
        return self._literal(lines, node.lineno)

    def visit_TemplateData(self, node: nodes.TemplateData) -> nodes.Expr:  # noqa: N802
        return self._literal(_lines(node.data), node.lineno)

    def _literal(self, lines: list[str], first: int) -> nodes.Expr:
        parts = [
            _hook("_literal", nodes.Const(text, lineno=first), line)
            for line, text in enumerate(lines, first)
        ]
        return parts[0] if len(parts) == 1 else _hook("_concat", nodes.List(parts, lineno=first))

    def visit_Concat(self, node: nodes.Concat) -> nodes.Expr:  # noqa: N802
        return _hook("_concat", nodes.List([*map(self.visit, node.nodes)], lineno=node.lineno))

    def visit_Output(self, node: nodes.Output) -> nodes.Output:  # noqa: N802
        node.nodes = [_hook("_write", self.visit(each), each.lineno) for each in node.nodes]
        return node

    def visit_Assign(self, node: nodes.Assign) -> nodes.Assign:  # noqa: N802
        node.node = _hook("_visit", self.visit(node.node), False)
        return node

    def visit_For(self, node: nodes.For) -> list[nodes.Node]:  # noqa: N802
        self.generic_visit(node)
        target = node.target.items[-1] if isinstance(node.target, nodes.Tuple) else node.target
        name = nodes.Name(getattr(target, "name", "none"), "load", lineno=node.lineno)
        node.body.insert(0, nodes.ExprStmt(_hook("_visit", name, True), lineno=node.lineno))
        start, end = (
            nodes.ExprStmt(_hook("_enter", nodes.Const(each)), lineno=node.lineno)
            for each in (True, False)
        )
        return [start, node, end]


def _lines(text: str) -> list[str]:
    *lines, last = text.split("\n")
    return [*(f"{line}\n" for line in lines), last]


def _unescaped(text: str) -> str:
    return text.encode("ascii", "backslashreplace").decode("unicode-escape")
