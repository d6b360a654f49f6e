"""Pages as rows of an Arrow table."""

import json
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from docseam.ocr.engine import Word
from docseam.pages.page import THUMBNAIL, Line, Page

PLAIN = {
    "width": pa.float64(),
    "height": pa.float64(),
    "ocr": pa.bool_(),
    "glanced": pa.bool_(),
    "turns": pa.int8(),
    "tilt": pa.float64(),
    "inked": pa.bool_(),
    "separator": pa.bool_(),
    "fault": pa.string(),
}
SCHEMA = pa.schema(
    {
        "text": pa.large_string(),
        "lines": pa.large_string(),
        "thumbnail": pa.large_binary(),
        "structure": pa.list_(pa.uint32()),
    }
    | PLAIN
)


def to_table(pages: Sequence[Page]) -> pa.Table:
    """Return a table with a row for each page."""
    columns = {name: [getattr(page, name) for page in pages] for name in ("text", "structure", *PLAIN)}
    columns["lines"] = [json.dumps(page.lines, separators=(",", ":")) for page in pages]
    columns["thumbnail"] = [page.thumbnail.tobytes() for page in pages]
    return pa.table(columns, schema=SCHEMA)


def from_table(table: pa.Table) -> list[Page]:
    """Return the table's pages. A column that a stored table lacks gives its field's default."""
    columns = [name for name in table.column_names if name in SCHEMA.names and name != "text"]
    return [
        Page(
            lines=tuple([_line(line) for line in json.loads(row.pop("lines"))]),
            thumbnail=np.frombuffer(row.pop("thumbnail"), np.uint8).reshape(*THUMBNAIL[::-1], 3),
            structure=tuple(row.pop("structure", ())),
            **row,
        )
        for row in table.select(columns).to_pylist()
    ]


def _line(fields: list) -> Line:
    fields[-1] = tuple([Word._make([*word[:-1], tuple(map(tuple, word[-1]))]) for word in fields[-1]])
    return Line._make(fields)
