"""Turns a label table, with a row for each page, range or file, into labelled files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from docseam.corpus.naming import folded, tidy, type_name
from docseam.corpus.tables import Row, read_rows
from docseam.corpus.walking import finder
from docseam.errors import CheckFailed
from docseam.runtime.spreadsheets import as_text  # noqa: F401

YES = {"1", "1.0", "1,0", "true", "t", "yes", "y", "x", "ja", "j", "waar", "wahr", "oui", "vrai"}
NO = {"0", "0.0", "0,0", "false", "f", "no", "n", "nee", "onwaar", "nein", "falsch", "non", "faux"}
COLUMNS = ("page", "pages", "from", "to", "first_page", "last_page", "starts_document", "type")  # besides `file`
BOOKMARKS = "bookmarks"  # in place of pages, or of a type
MOST_FAULTS = 20


class Span(NamedTuple):
    first_page: int
    last_page: int
    type: str  # empty when only the cuts are known


@dataclass(frozen=True)
class Labelled:
    path: Path
    type: str = ""  # of a file that is one document, or of each bookmarked one
    spans: tuple[Span, ...] = ()  # of a bundle, less those that are skipped
    group: str = ""  # its issuer or form family, if known
    bookmarked: bool = False  # a bundle whose bookmarks give the spans
    table: Path | None = None  # the table that names it
    place: str = ""  # of its last row there
    pages: int = 0  # that its rows cover, if they give pages


class Stretch(NamedTuple):
    """The pages that one row labels."""

    first: int
    last: int
    place: str
    row: Row


def read_labels(table: Path) -> list[Labelled]:
    """Return the files that a table names, with their labels."""
    rows = read_rows(table, ("file",), COLUMNS)
    if not rows:
        raise CheckFailed(f"{table} labels no pages")
    if _counts_pages([row for _, row in rows]):
        rows = [(place, {name: cell for name, cell in row.items() if name != "pages"}) for place, row in rows]
    # Some mark only the starts. Beside an explicit "no", an empty cell may be an oversight.
    no = NO if NO.intersection(row.get("starts_document", "").lower() for _, row in rows) else {""}
    items, faults = [], []
    for path, own in _by_file(table, rows).items():
        try:
            items.append(_labelled(table, path, own, no))
        except CheckFailed as error:
            faults += [f"{table}, {line}" for line in str(error).splitlines()]
    if faults:
        more = [f"and {len(faults) - MOST_FAULTS} more"] if len(faults) > MOST_FAULTS else []
        raise CheckFailed("\n".join(faults[:MOST_FAULTS] + more))
    return items


def _counts_pages(rows: list[Row]) -> bool:
    """Return whether `pages` says how long each file is, as in a list of whole files."""
    plain = all(_page_columns(row) == ("pages",) and "type" in row and _number(row["pages"]) for row in rows)
    return plain and len({row["file"] for row in rows}) == len(rows)


def _by_file(table: Path, rows: list[tuple[str, Row]]) -> dict[Path, list[tuple[str, Row]]]:
    for columns in {tuple(row) for _, row in rows}:
        _check_columns(table, columns)
    files, find = defaultdict(list), finder(table.parent)
    for place, row in rows:
        if not row["file"]:
            raise CheckFailed(f"{table}, {place}: the file name is empty")
        if not (_is_whole(row) and _is_skipped(row)):
            files[find(row["file"])].append((place, row))
    return files


def _check_columns(table: Path, columns: tuple[str, ...]) -> None:
    """A misspelt column would be ignored, and the table would mean something else."""
    paging = _page_columns(columns)
    wanted = ("starts_document", "type") if paging == ("page",) else ("type",) if paging else ("pages", "type")
    for name in set(wanted) - set(columns):
        for near in get_close_matches(name, columns, n=1, cutoff=0.75):
            raise CheckFailed(f"{table}: the column {near!r} looks like {name!r}; rename it")
    if paging == ("page",) and not set(wanted) & set(columns):
        raise CheckFailed(f"{table} needs a column starts_document, a column type, or both")
    if not paging and set(columns) & set(COLUMNS) != {"type"}:
        raise CheckFailed(f"{table} needs a column page, a column pages, or the columns from and to")


def _page_columns(columns: tuple[str, ...] | Row) -> tuple[str, ...]:
    """Return the columns that say which pages a row is about. A table of whole files has none."""
    forms = [("page",), ("from", "to"), ("first_page", "last_page"), ("pages",), ()]
    return next(form for form in forms if set(form) <= set(columns))


def _is_whole(row: Row) -> bool:
    """Return whether a row is about all of its file: as one document, or as its bookmarks divide it."""
    paging = _page_columns(row)
    return not paging or folded(row[paging[0]]) == BOOKMARKS


def _labelled(table: Path, path: Path, rows: list[tuple[str, Row]], no: set[str]) -> Labelled:
    name = (path.relative_to(table.parent) if path.is_relative_to(table.parent) else path).as_posix()
    for place, row in rows:
        if _is_whole(row):
            for other in (other for other, _ in rows if other != place):
                raise CheckFailed(f"{place}: labels all of {name}, which is also on {other}; give `from` and `to`")
            kind, group = type_name(row.get("type", "")), tidy(row.get("group", ""))
            return Labelled(path, kind, (), group, bool(_page_columns(row)), table, place)
    stretches = sorted((_stretch(place, row) for place, row in rows), key=lambda stretch: stretch[:2])
    if faults := list(_gaps_and_overlaps(name, stretches)):
        raise CheckFailed("\n".join(faults))
    skipped = {stretch.first for stretch in stretches if _is_skipped(stretch.row)}
    spans = tuple(
        Span(first, last, type_name(kind))
        for first, last, kind in _spans(name, stretches, no)
        if not any(first <= page <= last for page in skipped)
    )
    return Labelled(path, "", spans, name, False, table, stretches[-1].place, stretches[-1].last)


def _is_skipped(row: Row) -> bool:
    return row.get("skip", "").lower() in YES


def _stretch(place: str, row: Row) -> Stretch:
    paging = _page_columns(row)
    if paging == ("pages",):
        ends = re.split(r"\s*(?:[-‐‑‒–—−]|\.\.|\bto\b|t/m)\s*", row["pages"].lower(), maxsplit=1)
        first, last = _number(ends[0]), _number(ends[-1])
        if not first or not last:
            raise CheckFailed(
                f"{place}: pages is {row['pages']!r}; write one page or one range, such as 3-7, "
                "in a column formatted as text, so that the spreadsheet makes no date of it"
            )
    else:
        for column in (column for column in paging if not _number(row[column])):
            if row[column] or column == paging[0]:  # a document of one page needs no end
                raise CheckFailed(f"{place}: {column} {row[column]!r} is not a whole number from 1 up")
        first, last = _number(row[paging[0]]), _number(row[paging[-1]] or row[paging[0]])
    if last < first:
        raise CheckFailed(f"{place}: the range from page {first} to page {last} runs backwards")
    return Stretch(first, last, place, row)


def _number(cell: str) -> int:
    """Return the page number in a cell, or 0. A spreadsheet may have added decimals."""
    number = re.fullmatch(r"\+?0*([1-9][0-9]{0,8})([.,]0{1,2})?", tidy(cell))
    return int(number[1]) if number else 0


def _gaps_and_overlaps(name: str, stretches: list[Stretch]) -> Iterator[str]:
    before = Stretch(0, 0, "", {})  # the row that has reached furthest
    for stretch in stretches:
        if stretch.first <= before.last:
            shared = _pages(stretch.first, min(stretch.last, before.last))
            yield f"{stretch.place}: overlaps {before.place} on {shared} of {name}"
        elif stretch.first > before.last + 1:
            gap = _pages(before.last + 1, stretch.first - 1)
            yield f"{stretch.place}: no row labels {gap} of {name}, " + (
                f"between {before.place} and this one" if before.place else "before this one"
            )
        before = max(before, stretch, key=lambda row: row.last)


def _pages(first: int, last: int) -> str:
    return f"page {first}" if first == last else f"pages {first}-{last}"


def _spans(name: str, stretches: list[Stretch], no: set[str]) -> list[Span]:
    spans: list[Span] = []
    for first, last, place, row in stretches:
        kind = tidy(row.get("type", ""))
        changed = not spans or folded(kind) != folded(spans[-1].type)
        if "page" not in row:
            starts = True
        elif "starts_document" in row:
            if row["starts_document"].lower() not in YES | no:
                raise CheckFailed(f"{place}: starts_document is {row['starts_document']!r}; write 1 or 0")
            starts = not spans or row["starts_document"].lower() in YES
        elif kind:
            starts = changed
        else:
            raise CheckFailed(f"{place}: page {first} of {name} has no type")
        if starts:
            spans.append(Span(first, last, kind))
        elif kind and changed:
            raise CheckFailed(f"{place}: the type becomes {kind!r} on page {first} of {name}, where no document starts")
        else:
            spans[-1] = spans[-1]._replace(last_page=last)
    return spans
