"""Lists the labelled files of a source, in either of its forms."""

from dataclasses import dataclass
from pathlib import Path

from docseam.corpus.labels import Span, read_labels, read_rows
from docseam.errors import CheckFailed, UsageError
from docseam.pages.opening import SUFFIXES


@dataclass(frozen=True)
class Labelled:
    path: Path
    type: str = ""  # of a file that is one document
    spans: tuple[Span, ...] = ()  # of a bundle
    group: str = ""  # its issuer or form family, if known


def list_source(source: Path) -> list[Labelled]:
    if not source.is_dir():
        raise UsageError(f"{source} is not a folder")
    named = {path.name.lower(): path for path in source.iterdir()}
    if "labels.csv" in named:
        labels = read_labels(named["labels.csv"])
        return [Labelled(source / name, spans=tuple(spans), group=name) for name, spans in labels.items()]
    listed = _manifest(named["manifest.csv"]) if "manifest.csv" in named else {}
    found = [
        Labelled(path, folder.name.strip(), group=listed[path].group if path in listed else "")
        for folder in sorted(source.iterdir())
        if folder.is_dir() and not _stray(folder.name)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES
        and not path.is_dir()
        and not any(map(_stray, path.relative_to(folder).parts))
    ]
    if not found and not listed:
        raise UsageError(f"{source} has neither a labels.csv nor a subfolder of documents for each type")
    return found or list(listed.values())


def check_page_count(item: Labelled, pages: int) -> None:
    labelled = item.spans[-1].last_page
    if labelled != pages:
        wrong = f"no row for page {labelled + 1}" if labelled < pages else f"a row for page {labelled}"
        raise CheckFailed(f"labels.csv has {wrong} of {item.path}, which has {pages} pages")


def _manifest(path: Path) -> dict[Path, Labelled]:
    """A manifest gives groups. Alone in a folder, as a partition's is, it also lists the documents."""
    try:
        rows = [row for _, row in read_rows(path, ("path", "type"))]
    except CheckFailed:  # some other program's manifest: a stray file
        return {}
    items = [Labelled(path.parent / row["path"], row["type"], group=row.get("group", "")) for row in rows]
    return {item.path: item for item in items}


def _stray(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"
