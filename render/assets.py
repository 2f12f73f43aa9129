"""Bundles the browser code, with no build step.

A script names the scripts and style sheets that it needs in lines such as `import "./dom.js";`.
They are joined into one module, so each sees the others' top-level names.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent / "browser"
_IMPORT = re.compile(r'^import "(.+)";\n', re.MULTILINE)


class Bundle(NamedTuple):
    js: str
    css: str


@cache
def read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


@cache
def bundle(component: str) -> Bundle:
    """Joins `browser/components/NAME.js` and all that it imports, each file once."""
    sources: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in sources:
            source = path.read_text(encoding="utf-8")
            for name in _IMPORT.findall(source):
                add((path.parent / name).resolve())
            sources[path] = _IMPORT.sub("", source)

    add(_FOLDER / "components" / f"{component}.js")
    js, css = ([s for path, s in sources.items() if path.suffix == end] for end in (".js", ".css"))
    return Bundle("\n".join(js), "\n".join(css))
