"""The index of a run: a row for each part, as a CSV or XLSX file that opens right in Excel."""

import csv
import io
import os
import pickle
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, Self

from docseam.errors import DocseamError, UsageError
from docseam.runtime.files import replacing
from docseam.runtime.spreadsheets import as_text

Cell = str | float | date | None

SHEET_ROWS = 1_048_576  # Excel's limits
CELL_CHARACTERS = 32_767
_FIRST_DATE = date(1900, 3, 1)  # Excel counts earlier days wrongly, or not at all
_MARK = b"docseam index"  # a workbook's ZIP comment, which is gone once another program has saved it
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x0041_ as A


class Index:
    """Collects rows on disk, and writes the file when the `with` block ends without an error.

    Numbers, booleans and `datetime.date`s stay what they are. Everything else is text, and a list is joined.
    """

    def __init__(self, path: Path | str, columns: Sequence[str] = ()) -> None:
        self.path, self.columns = Path(path), list(columns)
        if self.path.suffix.lower() not in (".csv", ".xlsx"):
            raise UsageError(f"the index {self.path} needs a name that ends in .csv or .xlsx")
        self._is_csv = self.path.suffix.lower() == ".csv"
        self._target = Path(os.path.realpath(path))
        self._count = 0

    def __enter__(self) -> Self:
        with self._writing(UsageError):
            self._check_replaceable()
            self._target.parent.mkdir(parents=True, exist_ok=True)
            self._spool = tempfile.TemporaryFile(dir=self._target.parent, buffering=0)
        return self

    def add(self, row: Mapping[str, object]) -> None:
        """Add a row. Without `columns`, the first row's keys are the columns."""
        self.columns = self.columns or list(row)
        with self._writing():
            pickle.dump([_cell(row.get(column)) for column in self.columns], self._spool)
        self._count += 1

    def __exit__(self, failure: object, *_: object) -> None:
        with self._spool, self._writing():
            if failure is None:
                self._spool.seek(0)
                spool = io.BufferedReader(self._spool)
                rows = (pickle.load(spool) for _ in range(self._count))
                with replacing(self._target) as draft:
                    (_write_csv if self._is_csv else _write_xlsx)(draft, self.columns, rows)
                    self._check_replaceable()

    def _check_replaceable(self) -> None:
        if self._target.exists() and not (self._target.is_file() and self._is_own()):
            raise UsageError(
                f"{self.path} is not an index as docseam wrote it, so it is left alone: "
                "move it, or give --index another name"
            )

    def _is_own(self) -> bool:
        """Excel saves a CSV file's header without quotes, so one that was edited there is not ours either."""
        size = self._target.stat().st_size
        with self._target.open("rb") as file:
            if not self._is_csv:
                file.seek(max(0, size - len(_MARK)))
                return file.read() in (_MARK, b"")
            start = ('\ufeff"' + ('","'.join(self.columns) + '"\r\n' if self.columns else "")).encode()
            return file.read(len(start)) in (start, b"")

    @contextmanager
    def _writing(self, kind: type[DocseamError] = DocseamError) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise kind(f"the index {self.path} cannot be written: {error.strerror or error}") from error


def _cell(value: object) -> Cell:
    if value is None or isinstance(value, int | float) or (type(value) is date and value >= _FIRST_DATE):
        return value
    text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    # A file name that is not UTF-8 holds lone surrogates.
    return _CONTROLS.sub(" ", text.encode(errors="backslashreplace").decode())[: CELL_CHARACTERS - 1]


def _write_csv(path: Path, columns: list[str], rows: Iterable[list[Cell]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to see UTF-8
        # Quotes also keep a cell whole where Excel divides at semicolons.
        table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        if columns:
            table.writerow(columns)
        table.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _write_xlsx(path: Path, columns: list[str], rows: Iterable[list[Cell]]) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    book.properties.creator = "docseam"
    sheet = _new_sheet(book, columns)
    for number, row in enumerate(rows):
        if number and number % (SHEET_ROWS - 1) == 0:
            sheet = _new_sheet(book, columns)
        sheet.append([_text_cell(sheet, cell) if isinstance(cell, str) else cell for cell in row])
    book.save(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = _MARK


def _new_sheet(book: Any, columns: list[str]) -> Any:
    from openpyxl.utils import get_column_letter

    sheet = book.create_sheet(f"Parts {len(book.worksheets) + 1}" if book.worksheets else "Parts")
    sheet.freeze_panes = "A2"
    for number in range(len(columns)):
        sheet.column_dimensions[get_column_letter(number + 1)].width = 20  # a date that does not fit shows as ###
    sheet.append([_text_cell(sheet, column) for column in columns])
    return sheet


def _text_cell(sheet: Any, text: str) -> Any:
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet, _ESCAPE.sub("_x005F_", text))
    cell.data_type, cell.number_format = "s", "@"  # it stays text also when it is edited
    return cell
