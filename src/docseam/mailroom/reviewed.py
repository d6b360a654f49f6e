"""The source that accepted bundles make up: WORKSPACE/data/reviewed/."""

import csv
import io
from contextlib import suppress
from pathlib import Path

from docseam.corpus.labels import Row, as_text, read_rows
from docseam.mailroom.disk import disk_name, keep
from docseam.mailroom.store import Bundle

COLUMNS = ("file", "page", "starts_document", "type")


class Reviewed:
    """Touches only one bundle's rows at a time: the others may come from a colleague, or have been edited."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._labels = folder, folder / "labels.csv"

    def add(self, bundle: Bundle, original: Path) -> None:
        """The file goes first, so that the labels never name one that is missing."""
        others, file = self._rows_without(bundle.id), _file(bundle)
        with original.open("rb") as content:
            keep(content, self._folder / file)
        own = [
            dict(zip(COLUMNS, (file, str(page), str(int(page == first)), kind), strict=True))
            for first, last, kind in bundle.spans()
            for page in range(first, last + 1)
        ]
        self._write(others + own)

    def withdraw(self, bundle: Bundle) -> None:
        """Take a bundle's rows out, and its file. Anything else that lies in its folder stays."""
        self._write(self._rows_without(bundle.id))
        (self._folder / _file(bundle)).unlink(missing_ok=True)
        with suppress(OSError):
            (self._folder / _home(bundle.id)).rmdir()

    def lacking(self, ids: list[str]) -> list[str]:
        present = {_home_of(row) for row in self._rows()}
        return [id for id in ids if _home(id) not in present]

    def _rows(self) -> list[Row]:
        return [row for _, row in read_rows(self._labels, COLUMNS)] if self._labels.exists() else []

    def _rows_without(self, id: str) -> list[Row]:
        return [row for row in self._rows() if _home_of(row) != _home(id)]

    def _write(self, rows: list[Row]) -> None:
        if not rows:  # a labels.csv without rows would stop the next training
            self._labels.unlink(missing_ok=True)
            return
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys([*COLUMNS, *rows[0]])), lineterminator="\n")
        writer.writeheader()
        writer.writerows(row | {name: as_text(row[name]) for name in ("file", "type")} for row in rows)
        # Spreadsheets need the byte order mark to read anything beyond ASCII.
        keep(io.BytesIO(text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")), self._labels)


def _file(bundle: Bundle) -> str:
    return f"{_home(bundle.id)}/{disk_name(bundle.name)}"


def _home(id: str) -> str:
    """A folder for each bundle, since scanners give many files one name."""
    return f"bundle-{id}"


def _home_of(row: Row) -> str:
    return row["file"].replace("\\", "/").partition("/")[0]
