"""Reads `labels.csv` and `manifest.csv` as spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

from docseam.errors import CheckFailed

YES = {"1", "1.0", "1,0", "true", "t", "yes", "y", "x", "ja", "j", "waar", "wahr", "oui", "vrai"}
NO = {"0", "0.0", "0,0", "false", "f", "no", "n", "nee", "onwaar", "nein", "falsch", "non", "faux"}
Row = dict[str, str]
Pages = dict[int, tuple[int, Row]]  # each page's line number and row


class Span(NamedTuple):
    first_page: int
    last_page: int
    type: str  # empty when only the cuts are known


def as_text(name: str) -> str:
    """Behind an apostrophe, a spreadsheet takes a name for no formula, number or date. `read_rows` undoes it."""
    return f"'{name}" if name and not name[0].isalpha() else name


def _from_text(column: str, cell: str) -> str:
    return cell[1:] if column in ("file", "type") and cell == as_text(cell[1:]) else cell


def tidy(name: str) -> str:
    """One spelling of a name that was typed, pasted from a web page, or stored by macOS."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def finder(folder: Path) -> Callable[[str], str]:
    """From a typed file name to the one on disk, whose case may differ and whose extension may be left out."""

    @cache
    def on_disk() -> dict[str, list[str]]:
        names = defaultdict(list)
        for path in (path.relative_to(folder) for path in folder.rglob("*") if path.is_file()):
            for spelling in {path, path.with_suffix("")}:
                names[tidy(spelling.as_posix()).casefold()].append(path.as_posix())
        return names

    @cache
    def find(typed: str) -> str:
        name = Path(typed.replace("\\", "/")).as_posix()
        same = [] if (folder / name).is_file() else on_disk().get(tidy(name).casefold(), [])
        return same[0] if len(same) == 1 else name

    return find


def read_rows(path: Path, required: tuple[str, ...]) -> Iterator[tuple[int, Row]]:
    """Each row below the header, with its line number. The header is the first row that has `required`."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:  # a guess at the encoding could garble names unnoticed
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CheckFailed(f"{path}, line {line}: this is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except OSError as error:
        raise CheckFailed(f"{path} cannot be read ({error.strerror})") from None
    for separator in ",;\t|":
        rows = _cells(path, text, separator)
        for _, header in rows:
            names = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in header]
            if set(required) <= set(names):
                for line, cells in rows:
                    if any(cells[len(names) :]):
                        raise CheckFailed(f"{path}, line {line}: more cells than columns; quote any {separator!r}")
                    if any(cells) and cells != header:
                        named = zip(names, cells + [""] * len(names), strict=False)
                        yield line, {name: _from_text(name, cell) for name, cell in named}
                return
    raise CheckFailed(f"{path} has no header row with the columns {' and '.join(required)}")


def _cells(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise CheckFailed(f"{path}, line {line}: a cell does not end; close its quotes") from None


def read_labels(path: Path) -> dict[str, list[Span]]:
    """The documents of each bundle that the file names."""
    bundles = _bundles(path)
    # Some mark only the starts. Beside an explicit "no", an empty cell may be an oversight.
    marks = (row.get("starts_document", "").lower() for pages in bundles.values() for _, row in pages.values())
    no = NO if NO.intersection(marks) else {""}
    return {name: _spans(path, name, pages, no) for name, pages in bundles.items()}


def wrong_length(path: Path, name: str, pages: int) -> CheckFailed:
    """The error for a bundle that turns out to have more or fewer pages than rows."""
    rows = _bundles(path)[name]
    line, _ = rows[min(len(rows), pages + 1)]
    fault = "no row follows for" if len(rows) < pages else "there is no"
    return CheckFailed(f"{path}, line {line}: {fault} page {min(len(rows), pages) + 1} of {name}, which has {pages}")


def _bundles(path: Path) -> dict[str, Pages]:
    bundles: dict[str, Pages] = defaultdict(dict)
    find = finder(path.parent)
    for line, row in read_rows(path, ("file", "page")):
        if not bundles:
            _check_columns(path, row)
        if not row["file"]:
            raise CheckFailed(f"{path}, line {line}: the file name is empty")
        number = re.fullmatch(r"\+?0*([1-9][0-9]*)([.,]0{1,2})?", row["page"])
        if not number:
            raise CheckFailed(f"{path}, line {line}: page {row['page']!r} is not a whole number from 1 up")
        name = find(row["file"])
        pages, page = bundles[name], int(number[1])
        if page in pages:
            raise CheckFailed(f"{path}, line {line}: page {page} of {name} is also on line {pages[page][0]}")
        pages[page] = line, row
    if not bundles:
        raise CheckFailed(f"{path} labels no pages")
    return bundles


def _check_columns(path: Path, row: Row) -> None:
    for wanted in {"starts_document", "type"} - row.keys():
        for near in get_close_matches(wanted, row, n=1, cutoff=0.75):
            raise CheckFailed(f"{path}: the column {near!r} looks like {wanted!r}; rename it")
    if not row.keys() & {"starts_document", "type"}:
        raise CheckFailed(f"{path} needs a column starts_document, a column type, or both")


def _spans(path: Path, name: str, pages: Pages, no: set[str]) -> list[Span]:
    spans: list[Span] = []
    for expected, (page, (line, row)) in enumerate(sorted(pages.items()), 1):
        place = f"{path}, line {line}"
        if page != expected:
            raise CheckFailed(f"{place}: {name} has a row for page {page} but none for page {expected}")
        kind = tidy(row.get("type", ""))
        changed = not spans or kind.casefold() != spans[-1].type.casefold()
        mark = row["starts_document"].lower() if "starts_document" in row else None
        if mark is not None and mark not in YES | no:
            raise CheckFailed(f"{place}: starts_document is {row['starts_document']!r}; write 1 or 0")
        if not spans or (changed if mark is None else mark in YES):
            if not kind and mark is None:
                raise CheckFailed(f"{place}: page {page} of {name} has no type")
            spans.append(Span(page, page, kind))
        elif kind and changed:
            raise CheckFailed(f"{place}: the type becomes {kind!r} on page {page} of {name}, where no document starts")
        else:
            spans[-1] = spans[-1]._replace(last_page=page)
    return [span._replace(type="") if span.type.casefold() == "unknown" else span for span in spans]
