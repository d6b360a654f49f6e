"""Reads the rows of a CSV file or an Excel workbook, as people and spreadsheets save them."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from docseam.corpus.naming import folded
from docseam.errors import CheckFailed
from docseam.runtime.spreadsheets import from_text

GUARDED = ("file", "path", "pages", "type", "group")  # columns whose text may stand behind an apostrophe
FORMULA_ERROR = re.compile(r"#(N/A|N/B|NV|\w+[!?]|DIV/0!)")
Row = dict[str, str]
Cells = Iterator[tuple[str, list[str]]]  # each row's place, such as "line 3", and its cells


def read_rows(path: Path, required: tuple[str, ...], one_of: tuple[str, ...] = ()) -> list[tuple[str, Row]]:
    """Return each row below the header, with its place. The header is the first row that has the columns asked for.

    A workbook gives the rows of every visible sheet that has such a header.
    """
    try:
        content = path.read_bytes()
    except OSError as error:
        raise CheckFailed(f"{path} cannot be read ({error.strerror})") from None
    is_workbook = path.suffix.lower() == ".xlsx"
    tables = []
    for rows in _sheets(path, content) if is_workbook else _separations(path, content):
        for place, header in rows:
            names = [re.sub(r"[\s-]+", "_", folded(cell)) for cell in header]
            if set(required) <= set(names) and (not one_of or set(one_of) & set(names)):
                for twice in (name for name in (*required, *one_of) if names.count(name) > 1):
                    raise CheckFailed(f"{path}, {place}: two columns are called {twice}; rename one")
                tables.append(
                    [(at, _row(f"{path}, {at}", names, row)) for at, row in rows if any(row) and row != header]
                )
        if tables and not is_workbook:
            break
    if not tables:
        more = f", and one of {', '.join(one_of)}" if one_of else ""
        raise CheckFailed(f"{path} has no header row with the columns {' and '.join(required)}{more}")
    return [row for table in tables for row in table]


def _row(place: str, names: list[str], cells: list[str]) -> Row:
    if any(cells[len(names) :]):
        raise CheckFailed(f"{place}: more cells than columns; put quotes around a cell that holds the separator")
    if any("\0" in cell for cell in cells):
        raise CheckFailed(f"{place}: holds a NUL character, so the file is damaged or is UTF-16 without its mark")
    row = dict(zip(names, cells + [""] * len(names), strict=False))
    for name in row.keys() & GUARDED:
        if FORMULA_ERROR.fullmatch(row[name]):
            raise CheckFailed(f"{place}: {name} is {row[name]}, the error of a formula; mend it")
        row[name] = from_text(row[name])
    return row


def _separations(path: Path, content: bytes) -> Iterable[Cells]:
    """Return the file's rows once for each separator that it may use."""
    from bs4 import UnicodeDammit

    # A byte order mark decides, or else the first of these that fits. Statistics would garble short files.
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    return (_lines(path, text, separator) for separator in ",;\t|")


def _lines(path: Path, text: str, separator: str) -> Cells:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield f"line {line}", [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise CheckFailed(f"{path}, line {line}: a cell does not end; close its quotes") from None


def _sheets(path: Path, content: bytes) -> Iterable[Cells]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # they are about what saving it again would lose
            values, formulas = (load_workbook(io.BytesIO(content), data_only=cached) for cached in (True, False))
    except Exception as error:  # zipfile, the XML parser and openpyxl each have errors of their own
        raise CheckFailed(f"{path} is no Excel workbook, or is locked ({error}): save it again as .xlsx") from None
    visible = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
    return (_sheet_rows(sheet, formulas[sheet.title], len(visible) > 1) for sheet in visible)


def _sheet_rows(sheet: Any, formulas: Any, named: bool) -> Cells:
    # What a merged cell shows holds for each of its rows.
    tops = {place: merged.left[0] for merged in sheet.merged_cells.ranges for place in merged.left}

    def text(row: int, column: int) -> str:
        cell = sheet.cell(row, column)
        if cell.value is None and cell.data_type == "n" and formulas.cell(row, column).data_type == "f":
            return "#UNCALCULATED!"  # a program wrote the formula, and no spreadsheet has opened it since
        return "" if cell.value is None else str(cell.value).strip()

    columns = range(1, sheet.max_column + 1)
    for row in range(1, sheet.max_row + 1):
        place = f"row {row} of the sheet {sheet.title!r}" if named else f"row {row}"
        yield place, [text(*tops.get((row, column), (row, column))) for column in columns]
