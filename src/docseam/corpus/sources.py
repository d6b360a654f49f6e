"""Lists the labelled files of a source, in any of its forms, and those that have no label."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from docseam.corpus.labels import Labelled, read_labels
from docseam.corpus.naming import tidy, type_name
from docseam.corpus.tables import read_rows
from docseam.corpus.walking import files_in, finder, is_file
from docseam.errors import CheckFailed, UsageError
from docseam.runtime.files import legible

TABLES = ("labels.csv", "labels.xlsx")
NOTES = ("", ".txt", ".md", ".rst", ".json", ".csv", ".yaml", ".yml", ".dvc")  # what is written about documents


def list_source(source: Path) -> list[Labelled]:
    """Return the files that a source labels, whether they can be read or not."""
    if not source.is_dir():
        raise UsageError(f"{source} is not a folder")
    named = {path.name.lower(): path for path in sorted(source.iterdir())}
    if tables := [named[name] for name in TABLES if name in named]:
        return _by_table(*tables)
    found = [
        Labelled(path, type_name(legible(path.relative_to(source).parts[0])))
        for path in files_in(source)
        # At the top level, what is no file stands for a type's folder that cannot be entered.
        if (path.parent != source or not is_file(path)) and not _is_note(path)
    ]
    try:
        listed = _by_manifest(named["manifest.csv"]) if "manifest.csv" in named else {}
    except CheckFailed:
        if not found:
            raise
        listed = {}  # it is some other program's manifest
    if not found and not listed:
        raise UsageError(
            f"{source} has no labels.csv or labels.xlsx, no subfolder of documents and no manifest.csv that lists any"
        )
    return [replace(listed.get(item.path, item), type=item.type) for item in found] or list(listed.values())


def unlabelled(source: Path, items: Sequence[Labelled]) -> list[dict[str, str]]:
    """Return the source's other files, each with the reason why it teaches nothing."""
    used = {item.path for item in items} | {item.table for item in items}
    table = next((path for path in used if path and path.parent == source and path.name.lower() in TABLES), None)

    def reason(path: Path) -> str:
        if path.name.lower() in TABLES and path.parent != source:
            return "labels nothing from a subfolder: give that folder as a source of its own"
        if path.name.lower() in TABLES and table:
            return f"gives way to {table.name}"
        if _is_note(path):
            return "is a note or a list, not a PDF or a picture"
        return f"is not labelled in {table.name}" if table else "is in no type's folder"

    return [{"file": legible(path), "reason": reason(path)} for path in files_in(source) if path not in used]


def _by_table(table: Path, workbook: Path | None = None) -> list[Labelled]:
    items = read_labels(table)
    if workbook and _disagrees(workbook, items):
        raise CheckFailed(f"{table} and {workbook.name} give different labels: remove the one that is out of date")
    named = {item.path: item for item in items}
    if (others := named.get(table.parent / "*")) and others.bookmarked:
        del named[others.path]
        for path in files_in(table.parent):
            if not _is_note(path):
                named.setdefault(path, replace(others, path=path))
    return list(named.values())


def _disagrees(workbook: Path, items: Sequence[Labelled]) -> bool:
    def said(items: Sequence[Labelled]) -> set[Labelled]:
        return {replace(item, table=None, place="") for item in items}

    try:
        return said(read_labels(workbook)) != said(items)
    except CheckFailed:  # it is the original, in a form of its own, from which labels.csv was made
        return False


def _by_manifest(manifest: Path) -> dict[Path, Labelled]:
    """A manifest gives groups. Alone in a folder, as a partition's is, it also lists the documents."""
    find = finder(manifest.parent)
    items = [
        Labelled(find(row["path"]), type_name(row["type"]), group=tidy(row.get("group", "")), table=manifest)
        for _, row in read_rows(manifest, ("path", "type"))
        if row["path"]
    ]
    return {item.path: item for item in items}


def _is_note(path: Path) -> bool:
    """Return whether a file is a label table, or is named like a note or a list and really holds text."""
    if path.name.lower() in TABLES:
        return True
    with suppress(OSError):
        if path.suffix.lower() in NOTES and is_file(path):
            with path.open("rb") as file:
                head = file.read(65536)
            return b"%PDF-" not in head and b"\0" not in head and b"MIME-Version:" not in head
    return False
