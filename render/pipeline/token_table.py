"""The token table: as a DataFrame, as files, and as the page draws it."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from tokenloupe.engine import Encoding, Trace
from tokenloupe.engine.text import escape_formula, visible
from tokenloupe.engine.trace import JSON_VERSION
from tokenloupe.render.cells import label
from tokenloupe.render.pipeline.token_rows import TokenDrawer

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS_DRAWN = 600
TEXT_COLUMNS = ["token", "source_text"]
COLUMNS = [
    *("position", "token", "id", "offset_start", "offset_end", "span_start", "span_end"),
    *("offset_differs", "source_text", "word_id", "sequence_id", "type_id"),
    *("attention_mask", "special_tokens_mask"),
]


def token_table(trace: Trace) -> pd.DataFrame:
    """Returns one row per token. `source_text` is the text at the token's true span."""
    rows = list(_rows(trace, range(len(trace.encoding or ()))))
    import pandas as pd  # late: it takes longer to import than the whole engine

    return pd.DataFrame(rows, columns=COLUMNS).astype({"word_id": "Int64", "sequence_id": "Int64"})


def _rows(trace: Trace, indexes: Iterable[int]) -> Iterator[tuple[Any, ...]]:
    encoding, model = trace.encoding, trace.model_step
    if encoding is None or model is None:
        return
    for at in indexes:
        offset, span, origin = encoding.offsets[at], encoding.spans[at], encoding.origins[at]
        source = "" if origin is None else trace.joined_text[slice(*model.span_of(origin))]
        yield (
            *(at, encoding.tokens[at], encoding.ids[at], *offset, *span, offset != span),
            *(source, encoding.word_ids[at], encoding.sequence_ids[at]),
            *(encoding.type_ids[at], encoding.attention_mask[at]),
            encoding.special_tokens_mask[at],
        )


def with_visible_text(table: pd.DataFrame) -> pd.DataFrame:
    """Makes whitespace visible, since `st.dataframe` hides it at the end of a cell."""
    return table.assign(**{name: table[name].map(visible) for name in TEXT_COLUMNS})


def as_csv(table: pd.DataFrame) -> bytes:
    guarded = table.assign(**{name: table[name].map(escape_formula) for name in TEXT_COLUMNS})
    # Excel needs the byte order mark to detect UTF-8.
    return guarded.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def as_json(table: pd.DataFrame) -> bytes:
    tokens = table.to_dict(orient="records")
    return json.dumps({"version": JSON_VERSION, "tokens": tokens}, ensure_ascii=False).encode()


def table_view(trace: Trace, encoding: Encoding, drawer: TokenDrawer) -> dict[str, Any]:
    shown = drawer.shown(encoding)
    rows = [
        {
            "position": row["position"],
            "token": drawer.cell(encoding, row["position"]),
            "id": row["id"],
            "offsets": f"{row['offset_start']}, {row['offset_end']}",
            "span": f"{row['span_start']}, {row['span_end']}" if row["offset_differs"] else None,
            "source": row["source_text"] and label(row["source_text"]),
            "numbers": [row[name] for name in COLUMNS[-5:]],
        }
        for values in _rows(trace, shown[:MAX_ROWS_DRAWN])
        for row in [dict(zip(COLUMNS, values, strict=True))]
    ]
    return {"rows": rows, "left_out": len(shown) - len(rows)}
