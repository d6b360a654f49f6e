"""What a split returns."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Self

from docseam.errors import InputRefused
from docseam.runtime.locations import Named
from docseam.splitting.documents import Document
from docseam.splitting.opening import Stamp

INDEX_COLUMNS = ("path", "file", "first_page", "last_page", "type", "title", "date", "confidence", "needs_review")


@dataclass(frozen=True)
class Refusal:
    file: str
    error: str
    status: str = "refused"
    kind: type[InputRefused] = field(default=InputRefused, repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """Return the command's JSON line."""
        return {"file": self.file, "status": self.status, "error": self.error}


@dataclass(frozen=True)
class Result:
    file: str
    pages: int
    warnings: tuple[str, ...]
    documents: tuple[Document, ...]
    model: str  # its name
    status: str = "ok"
    # For each page: the chance that a document starts there, and the quarter turns that set it upright.
    start_chance: tuple[float, ...] = field(default=(), repr=False)
    turns: tuple[int, ...] = field(default=(), repr=False)
    scanned: tuple[int, ...] | None = field(default=None, repr=False)  # the pages that needed OCR, if that is known
    stamp: Stamp | None = field(default=None, repr=False, compare=False)  # of the input that was read
    locked: bool = field(default=False, repr=False, compare=False)  # the input needed its password
    skipped: bool = field(default=False, repr=False, compare=False)  # an earlier run had finished it

    def to_json(self) -> dict[str, Any]:
        """Return the command's JSON line."""
        documents = [document.to_json() for document in self.documents]
        head = {"file": self.file, "status": self.status, "model": self.model, "pages": self.pages}
        return head | {"warnings": list(self.warnings), "documents": documents}

    @classmethod
    def from_json(cls, line: dict[str, Any]) -> Self:
        """Return the result that `to_json` gave this line for."""
        documents = tuple(map(Document.from_json, line["documents"]))
        return cls(line["file"], line["pages"], tuple(line["warnings"]), documents, line["model"])

    def at(self, paths: Iterable[object]) -> Self:
        """Return the result with these paths for its parts."""
        documents = (replace(document, path=str(path)) for document, path in zip(self.documents, paths, strict=True))
        return replace(self, documents=tuple(documents))

    def under(self, folder: Path) -> Self:
        """Return the result with a folder before its parts' relative paths."""
        return self.at(folder / (document.path or "") for document in self.documents)

    def storable(self) -> Self:
        """Return the result as it may be kept without encryption: with no words from a locked input."""
        bare = (replace(document, title=None, date=None) for document in self.documents)
        return replace(self, documents=tuple(bare)) if self.locked else self

    def warned(self, *warnings: str) -> Self:
        """Return the result with more warnings."""
        return replace(self, warnings=tuple(dict.fromkeys([*self.warnings, *warnings])))


@contextmanager
def indexing(path: Named | None) -> Iterator[Callable[[Result | Refusal], None]]:
    """Yield what adds a result's parts to the index at `path`, which is written on leaving. None writes no index."""
    if path is None:
        yield lambda _: None
        return
    from docseam.parts.index import Index

    def add(result: Result | Refusal) -> None:
        for document in result.documents if isinstance(result, Result) else ():
            day = document.date and date.fromisoformat(document.date)
            index.add(vars(document) | {"file": result.file, "date": day})

    with Index(Path(path), INDEX_COLUMNS) as index:
        yield add
