"""What a split returns."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from docseam.errors import InputRefused
from docseam.parts.part import Part, part_name
from docseam.runtime.locations import Named, locate, version_of
from docseam.runtime.workers import InProcess
from docseam.splitting.documents import Document

Stamp = tuple[Path, int, str]  # a file, its size and its version
_ONE_WRITER = threading.Lock()  # PyMuPDF is not thread-safe


@dataclass(frozen=True)
class Refusal:
    file: str
    error: str
    status: str = "refused"

    def to_json(self) -> dict[str, Any]:
        return {"file": self.file, "status": self.status, "error": self.error}


@dataclass(frozen=True)
class Result:
    file: str
    pages: int
    warnings: tuple[str, ...]
    documents: tuple[Document, ...]
    status: str = "ok"
    start_chance: tuple[float, ...] = field(default=(), repr=False)  # for each page, that a document starts there
    stamp: Stamp | None = field(default=None, repr=False, compare=False)
    password: str | None = field(default=None, repr=False, compare=False)
    skipped: bool = field(default=False, repr=False, compare=False)  # an earlier run had finished it

    def to_json(self) -> dict[str, Any]:
        documents = [document.to_json() for document in self.documents]
        head = {"file": self.file, "status": self.status, "pages": self.pages}
        return head | {"warnings": list(self.warnings), "documents": documents}

    def write(self, folder: Named, overwrite: bool = False) -> Self:
        """Write the parts to `folder`/NAME/, as the command does. Returns the result with their paths."""
        from docseam.splitting.opening import opened
        from docseam.splitting.writing import Target, write

        path = self.stamp[0] if self.stamp else locate(self.file)
        target = Target(locate(folder) / folder_name(path), overwrite)
        with _ONE_WRITER, TemporaryDirectory(prefix="docseam-") as scratch:
            self.check_unchanged()
            with opened(here := InProcess(Path(scratch)), path, self.password) as source:
                return self.written(target.folder, write(here, source, self, target))

    def parts(self) -> list[Part]:
        return [
            Part(document.first_page, document.last_page, part_name(number, len(self.documents), document.type))
            for number, document in enumerate(self.documents, 1)
        ]

    def written(self, folder: Path, warnings: Sequence[str]) -> Self:
        paths = (str(folder / part.name) for part in self.parts())
        documents = tuple(replace(document, path=path) for document, path in zip(self.documents, paths, strict=True))
        return replace(self, documents=documents, warnings=tuple(dict.fromkeys([*self.warnings, *warnings])))

    def check_unchanged(self) -> None:
        if self.stamp and self.stamp != stamp_of(self.stamp[0]):
            raise InputRefused("changed while it was being split: split it again")


def stamp_of(path: Path) -> Stamp:
    try:
        return path.absolute(), *version_of(path)
    except OSError as error:
        raise unreadable(error) from error


def unreadable(error: OSError) -> InputRefused:
    if isinstance(error, FileNotFoundError):
        return InputRefused("does not exist: check the name and the folder")
    return InputRefused(f"cannot be read ({error.strerror or error}): check its permissions, and its disk or server")


def folder_name(path: Path) -> str:
    return path.stem.strip(". ") or "file"
