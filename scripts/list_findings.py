"""Writes the table of codes into docs/findings.md, from the source."""

from pathlib import Path

from tokenloupe.engine.diagnosis import CODES, SEVERITIES

PAGE = Path(__file__).parents[1] / "docs" / "findings.md"
MARK = "<!-- From here on, scripts/list_findings.py writes this page. -->"


def with_table(page: str) -> str:
    lines = [page.partition(MARK)[0] + MARK]
    for severity in SEVERITIES:
        lines += ["", f"### {severity.capitalize()}s", "", "| Code | Meaning |", "|---|---|"]
        for name, code in sorted(CODES.items()):
            if code.severity == severity:
                lines.append(f"| `{name}` | {code.meaning.replace('<', '&lt;')} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(with_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
