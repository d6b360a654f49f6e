"""The source that people's labels make up: WORKSPACE/data/reviewed/."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path

from docseam.corpus.labels import YES
from docseam.corpus.naming import folded
from docseam.corpus.tables import Row, read_rows
from docseam.mailroom.disk import disk_name, keep
from docseam.mailroom.store import Bundle
from docseam.runtime.spreadsheets import as_text

COLUMNS = ("file", "page", "starts_document", "type")


class _Block:
    """Neighbouring rows of one bundle. Most stay as they are, so what is made of them is kept."""

    def __init__(self, home: str, rows: Iterable[Row]) -> None:
        self.home, self.rows = home, list(rows)
        self.columns = tuple(dict.fromkeys(chain(*self.rows)))
        taught = (row for row in self.rows if row.get("skip", "").lower() not in YES)
        self.examples = [row["type"] for row in taught if row["starts_document"].lower() in YES]
        self._spelt: tuple[list[str], str] = [], ""

    def text(self, columns: list[str]) -> str:
        if self._spelt[0] != columns:
            guarded = (row | {name: as_text(row[name]) for name in ("file", "type")} for row in self.rows)
            self._spelt = columns, _lines([row.get(name, "") for name in columns] for row in guarded)
        return self._spelt[1]


class Reviewed:
    """Touches only the rows of the bundles in hand: the others may come from a colleague, or have been edited."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.labels = folder, folder / "labels.csv"
        self._known: tuple[bytes | None, list[_Block]] = None, []  # the table's content as last seen, and its rows

    def update(self, taught: Mapping[Path, Bundle], withdrawn: Sequence[Bundle] = ()) -> None:
        """Write the rows of the bundles that teach, each given by its original, and take the withdrawn ones out."""
        if not taught and not withdrawn:
            return
        homes = {_home(bundle.id) for bundle in (*taught.values(), *withdrawn)}
        blocks = [block for block in self._blocks() if block.home not in homes]
        for original, bundle in taught.items():  # files go first, so that the labels never name one that is missing
            if not (copy := self._folder / _file(bundle)).exists():
                with original.open("rb") as content:
                    keep(content, copy)
            blocks += _blocks_of(_rows_of(bundle))
        self._write(blocks)
        for bundle in withdrawn:
            (self._folder / _file(bundle)).unlink(missing_ok=True)
            with suppress(OSError):  # anything else that lies in its folder stays
                (self._folder / _home(bundle.id)).rmdir()

    def rename(self, old: str, new: str) -> None:
        """Give a type another name in every row."""
        rows = [row for block in self._blocks() for row in block.rows]
        renamed = [row | {"type": new} if folded(row["type"]) == folded(old) else row for row in rows]
        if renamed != rows:
            self._write(_blocks_of(renamed))

    def examples(self) -> Counter[str]:
        """Return the number of documents of each type."""
        return Counter(chain.from_iterable(block.examples for block in self._blocks()))

    def lacking(self, bundles: list[Bundle]) -> list[Bundle]:
        """Return those of the bundles that have no rows."""
        present = {block.home for block in self._blocks()}
        return [bundle for bundle in bundles if _home(bundle.id) not in present]

    def _blocks(self) -> list[_Block]:
        """The table is parsed only if someone else has changed it, or each decision would take longer than the last."""
        if not self.labels.exists():
            return []
        content, (known, blocks) = None, self._known
        with suppress(OSError):  # reading its rows names the cause
            content = self.labels.read_bytes()
        if content is None or content != known:
            self._known = content, (blocks := _blocks_of(row for _, row in read_rows(self.labels, COLUMNS)))
        return blocks

    def _write(self, blocks: list[_Block]) -> None:
        if not blocks:  # a labels.csv without rows would stop the next training
            self.labels.unlink(missing_ok=True)
            return
        columns = list(dict.fromkeys(chain(COLUMNS, *(block.columns for block in blocks))))
        text = _lines([columns]) + "".join(block.text(columns) for block in blocks)
        # Spreadsheets need the byte order mark to read anything beyond ASCII.
        content = text.encode("ascii" if text.isascii() else "utf-8-sig")
        keep(io.BytesIO(content), self.labels)
        self._known = content, blocks


def _blocks_of(rows: Iterable[Row]) -> list[_Block]:
    return [_Block(home, own) for home, own in groupby(rows, _home_of)]


def _lines(rows: Iterable[list[str]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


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
