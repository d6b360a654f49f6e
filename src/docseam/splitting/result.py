"""What a split returns."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from docseam.errors import InputRefused


@dataclass(frozen=True)
class Document:
    first_page: int
    last_page: int
    type: str
    confidence: float
    needs_review: bool
    path: str | None = None  # of its part, once that is written
    blank_pages: tuple[int, ...] = ()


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
    stamp: tuple[Path, int, int] | None = field(default=None, repr=False, compare=False)
    password: str | None = field(default=None, repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        documents = [asdict(document) | {"blank_pages": list(document.blank_pages)} for document in self.documents]
        head = {"file": self.file, "status": self.status, "pages": self.pages}
        return head | {"warnings": list(self.warnings), "documents": documents}

    def write(self, folder: str | PathLike[str], overwrite: bool = False) -> Self:
        """Write the parts to `folder`/NAME/, as the command does. Returns the result with their paths."""
        from docseam.pages.opening import prepare
        from docseam.splitting.parts import write_parts
        from docseam.splitting.staging import staged

        path = self.stamp[0] if self.stamp else Path(self.file)
        target = Path(folder) / folder_name(path)
        with TemporaryDirectory() as scratch, staged(target, overwrite, path) as staging:
            warnings = write_parts(prepare(path, Path(scratch), self.password), self.parts(), staging)
            self.check_unchanged()
        return self.written(target, warnings)

    def parts(self) -> list[Any]:
        from docseam.splitting.parts import Part, part_name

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


def stamp_of(path: Path) -> tuple[Path, int, int]:
    status = path.stat()
    return path.absolute(), status.st_size, status.st_mtime_ns


def folder_name(path: Path) -> str:
    return path.stem.strip(". ") or "file"
