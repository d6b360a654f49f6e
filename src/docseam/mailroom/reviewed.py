"""The source that people's labels make up: WORKSPACE/data/reviewed/."""

import csv
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from docseam.corpus.labels import YES
from docseam.corpus.naming import folded
from docseam.corpus.tables import Row, read_rows
from docseam.mailroom.disk import disk_name, keep
from docseam.mailroom.store import Bundle
from docseam.runtime.spreadsheets import as_text

COLUMNS = ("file", "page", "starts_document", "type")


class Reviewed:
    """Touches only the rows of the bundles in hand: the others may come from a colleague, or have been edited."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.labels = folder, folder / "labels.csv"

    def update(self, taught: Mapping[Path, Bundle], withdrawn: Sequence[Bundle] = ()) -> None:
        """Write the rows of the bundles that teach, each given by its original, and take the withdrawn ones out."""
        if not taught and not withdrawn:
            return
        homes = {_home(bundle.id) for bundle in (*taught.values(), *withdrawn)}
        rows = [row for row in self._rows() if _home_of(row) not in homes]
        for original, bundle in taught.items():  # files go first, so that the labels never name one that is missing
            if not (copy := self._folder / _file(bundle)).exists():
                with original.open("rb") as content:
                    keep(content, copy)
            rows += _rows_of(bundle)
        self._write(rows)
        for bundle in withdrawn:
            (self._folder / _file(bundle)).unlink(missing_ok=True)
            with suppress(OSError):  # anything else that lies in its folder stays
                (self._folder / _home(bundle.id)).rmdir()

    def rename(self, old: str, new: str) -> None:
        """Give a type another name in every row."""
        rows = self._rows()
        renamed = [row | {"type": new} if folded(row["type"]) == folded(old) else row for row in rows]
        if renamed != rows:
            self._write(renamed)

    def examples(self) -> Counter[str]:
        """Return the number of documents of each type."""
        rows = (row for row in self._rows() if row.get("skip", "").lower() not in YES)
        return Counter(row["type"] for row in rows if row["starts_document"].lower() in YES)

    def lacking(self, bundles: list[Bundle]) -> list[Bundle]:
        """Return those of the bundles that have no rows."""
        present = {_home_of(row) for row in self._rows()}
        return [bundle for bundle in bundles if _home(bundle.id) not in present]

    def _rows(self) -> list[Row]:
        return [row for _, row in read_rows(self.labels, COLUMNS)] if self.labels.exists() else []

    def _write(self, rows: list[Row]) -> None:
        if not rows:  # a labels.csv without rows would stop the next training
            self.labels.unlink(missing_ok=True)
            return
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys([*COLUMNS, *chain(*rows)])), lineterminator="\n")
        writer.writeheader()
        writer.writerows(row | {name: as_text(row[name]) for name in ("file", "type")} for row in rows)
        # Spreadsheets need the byte order mark to read anything beyond ASCII.
        keep(io.BytesIO(text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")), self.labels)


def _rows_of(bundle: Bundle) -> list[Row]:
    """A table must account for every page, so the documents that nobody has confirmed are there, as skipped."""
    file = _file(bundle)
    return [
        dict(zip(COLUMNS, (file, str(page), str(int(page == first)), kind if teaches else ""), strict=True))
        | ({} if teaches else {"skip": "1"})
        for (first, last, kind), teaches in zip(bundle.spans(), bundle.teaching(), strict=True)
        for page in range(first, last + 1)
    ]


def _file(bundle: Bundle) -> str:
    return f"{_home(bundle.id)}/{disk_name(bundle.name)}"


def _home(id: str) -> str:
    """A folder for each bundle, since scanners give many files one name."""
    return f"bundle-{id}"


def _home_of(row: Row) -> str:
    return row["file"].replace("\\", "/").partition("/")[0]
