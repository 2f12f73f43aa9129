"""The browser code. It needs no build step: the files are joined, and sent inline."""

from __future__ import annotations

from pathlib import Path

_FOLDER = Path(__file__).parent / "browser"


def _joined(*names: str) -> str:
    return "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names)


_ROWS = "dom.js", "lanes.js", "work.js", "rows.js"
_TRACE = *_ROWS, "trace.js", "slides.js"

TRACE_JS = _joined(*_TRACE, "trace_mount.js")
EXPORT_JS = _joined(*_TRACE, "export_mount.js")
TRACE_CSS = _joined("trace.css", "lanes.css", "work.css", "slides.css")
EXPORT_CSS = TRACE_CSS + _joined("export.css")
SHARE_JS = _joined("dom.js", "share.js")
SHARE_CSS = _joined("trace.css", "share.css")
REPORT_JS = _joined("dom.js", "lanes.js", "contrast.js", "report.js")
CONTRAST_JS = _joined("dom.js", "lanes.js", "contrast.js", "contrast_mount.js")
PARTS_JS = _joined("dom.js", "lanes.js", "contrast.js", "parts.js")
TABLE_JS = _joined("dom.js", "lanes.js", "contrast.js", "table.js")
DIAGNOSE_CSS = _joined("trace.css", "lanes.css", "diagnose.css")
BLOCKS_JS = _joined("dom.js", "lanes.js", "blocks.js", "blocks_mount.js")
EXHIBITS_JS = _joined(*_ROWS, "blocks.js", "exhibits.js", "blocks_mount.js")
SIDE_BY_SIDE_JS = _joined(*_ROWS, "trace.js", "side_by_side.js")
COMPARE_CSS = _joined("trace.css", "lanes.css", "work.css", "side_letters.css", "compare.css")
EXHIBITS_CSS = COMPARE_CSS + _joined("exhibits.css")
COMPARE_PAGE_CSS = _joined("side_letters.css", "compare_page.css")
UNPACK_JS = _joined("unpack.js")
EDITOR_JS = _joined("editor.js")
EDITOR_CSS = _joined("editor.css")
APP_CSS = _joined("app.css")
LOGO = _joined("logo.svg")
ICON = _joined("icon.svg")  # Streamlit would fetch one of its own icons from Google
