"""Reads `labels.csv` and `manifest.csv` as spreadsheets save them."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from docseam.errors import CheckFailed

YES = {"1", "1.0", "1,0", "true", "t", "yes", "y", "x", "ja", "j", "waar", "wahr", "oui", "vrai"}
NO = {"0", "0.0", "0,0", "false", "f", "no", "n", "nee", "onwaar", "nein", "falsch", "non", "faux"}
Row = dict[str, str]


class Span(NamedTuple):
    first_page: int
    last_page: int
    type: str  # empty when only the cuts are known


def as_text(name: str) -> str:
    """Behind an apostrophe, a spreadsheet takes a name for no formula, number or date. `read_rows` undoes it."""
    return f"'{name}" if name and not name[0].isalpha() else name


def _from_text(column: str, cell: str) -> str:
    return cell[1:] if column in ("file", "type") and cell == as_text(cell[1:]) else cell


def read_rows(path: Path, required: tuple[str, ...]) -> Iterator[tuple[int, Row]]:
    """Each row below the header, with its line number. The header is the first row that has `required`."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CheckFailed(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from None
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            names = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            if set(required) <= set(names):
                for row in reader:
                    values = [cell.strip() for cell in row]
                    if any(values) and row != cells:
                        named = zip(names, values + [""] * len(names), strict=False)
                        yield reader.line_num, {name: _from_text(name, cell) for name, cell in named}
                return
    raise CheckFailed(f"{path} has no header row with the columns {' and '.join(required)} (saved as UTF-8)")


def read_labels(path: Path) -> dict[str, list[Span]]:
    """The documents of each bundle that the file names."""
    bundles: dict[str, dict[int, tuple[int, Row]]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for line, row in read_rows(path, ("file", "page")):
        _check_columns(path, row)
        if not row["file"]:
            raise CheckFailed(f"{path}, line {line}: the file name is empty")
        number = re.fullmatch(r"\+?0*([1-9][0-9]*)([.,]0{1,2})?", row["page"])
        if not number:
            raise CheckFailed(f"{path}, line {line}: page {row['page']!r} is not a whole number from 1 up")
        name = row["file"].replace("\\", "/")
        if not (path.parent / name).exists():
            name = spellings.get(name.casefold()) or _spelt_on_disk(path.parent, name, spellings)
        pages, page = bundles[name], int(number[1])
        if page in pages:
            raise CheckFailed(f"{path}, line {line}: page {page} of {name} is also on line {pages[page][0]}")
        pages[page] = line, row
    if not bundles:
        raise CheckFailed(f"{path} labels no pages")
    # Some mark only the starts. Beside an explicit "no", an empty cell may be an oversight.
    marks = (row.get("starts_document", "").lower() for pages in bundles.values() for _, row in pages.values())
    no = NO if NO.intersection(marks) else {""}
    return {name: _spans(path, name, pages, no) for name, pages in bundles.items()}


def _check_columns(path: Path, row: Row) -> None:
    from difflib import get_close_matches

    for wanted in {"starts_document", "type"} - row.keys():
        for near in get_close_matches(wanted, row, n=1, cutoff=0.75):
            raise CheckFailed(f"{path}: the column {near!r} looks like {wanted!r}; rename it")
    if not row.keys() & {"starts_document", "type"}:
        raise CheckFailed(f"{path} needs a column starts_document, a column type, or both")


def _spelt_on_disk(folder: Path, name: str, spellings: dict[str, str]) -> str:
    same = [path.name for path in folder.iterdir() if name.casefold() in (path.name.casefold(), path.stem.casefold())]
    return spellings.setdefault(name.casefold(), same[0] if len(same) == 1 else name)


def _spans(path: Path, name: str, pages: dict[int, tuple[int, Row]], no: set[str]) -> list[Span]:
    spans: list[Span] = []
    for expected, (page, (line, row)) in enumerate(sorted(pages.items()), 1):
        place = f"{path}, line {line}"
        if page != expected:
            raise CheckFailed(f"{place}: {name} has a row for page {page} but none for page {expected}")
        kind = " ".join(row.get("type", "").split())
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
