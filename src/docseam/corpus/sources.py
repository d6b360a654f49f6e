"""Lists the labelled files of a source, in either of its forms."""

from dataclasses import dataclass
from pathlib import Path

from docseam.corpus.labels import Span, finder, read_labels, read_rows, tidy
from docseam.errors import CheckFailed, UsageError
from docseam.pages.opening import SUFFIXES

SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "#recycle", "@eaDir"}  # deleted files and previews, named like documents


@dataclass(frozen=True)
class Labelled:
    path: Path
    type: str = ""  # of a file that is one document
    spans: tuple[Span, ...] = ()  # of a bundle
    group: str = ""  # its issuer or form family, if known
    labels: Path | None = None  # where the spans come from


def list_source(source: Path) -> list[Labelled]:
    if not source.is_dir():
        raise UsageError(f"{source} is not a folder")
    named = {path.name.lower(): path for path in source.iterdir()}
    if labels := named.get("labels.csv"):
        return [Labelled(source / name, "", tuple(spans), name, labels) for name, spans in read_labels(labels).items()]
    found = [
        (path, tidy(legible(folder.name)))
        for folder in sorted(source.iterdir())
        if folder.is_dir() and not _stray(folder.name)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES
        and not path.is_dir()
        and not any(map(_stray, path.relative_to(folder).parts))
    ]
    try:
        listed = _manifest(named["manifest.csv"]) if "manifest.csv" in named else []
    except CheckFailed:
        if not found:
            raise
        listed = []  # some other program's manifest: a stray file
    if not found and not listed:
        raise UsageError(f"{source} has no labels.csv, no subfolder of documents and no manifest.csv that lists any")
    groups = {item.path: item.group for item in listed}
    return [Labelled(path, kind, group=groups.get(path, "")) for path, kind in found] or listed


def legible(name: object) -> str:
    """A name as tables and JSON can hold it, even if its bytes on disk are not UTF-8."""
    return str(name).encode(errors="surrogateescape").decode(errors="backslashreplace")


def _manifest(path: Path) -> list[Labelled]:
    """A manifest gives groups. Alone in a folder, as a partition's is, it also lists the documents."""
    find = finder(path.parent)
    return [
        Labelled(path.parent / find(row["path"]), tidy(row["type"]), group=tidy(row.get("group", "")))
        for _, row in read_rows(path, ("path", "type"))
        if row["path"]
    ]


def _stray(name: str) -> bool:
    return name.startswith((".", "~$")) or name in SYSTEM_FOLDERS
