"""One input's place in an output folder: what the manifest knows of it, and where its parts may go."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from docseam.errors import InputRefused
from docseam.parts.filing import Filing
from docseam.parts.naming import REPLACED
from docseam.parts.options import PartOptions
from docseam.parts.publishing import PartsFolder
from docseam.parts.staging import clear_dead_runs, writing_to
from docseam.runtime.files import digest
from docseam.runtime.locations import is_remote, unaddressable, versions_in, versions_of
from docseam.splitting.batch.manifest import Manifest, Row, now, storable
from docseam.splitting.opening import InputFile, stamp_of
from docseam.splitting.result import Result


@dataclass(frozen=True)
class Entry:
    out: Path
    place: Path  # of its folder of parts, below `out`
    file: InputFile
    options: PartOptions
    overwrite: bool
    model: str
    model_version: str
    content: str | None = None  # only with a name template: the input's hash, once that is known

    def of_content(self, sha256: str | None) -> Self:
        """Return the entry for the opened input. Filed parts stay when a scanner uses the input's name again."""
        return replace(self, content=sha256) if self.options.name else self

    def finished(self, **same: str | None) -> Result | None:
        """Return the earlier result if it has these values, this model and options, and its parts are untouched."""
        row, wanted = self._earlier, same | {"model_version": self.model_version}
        if self.overwrite or any(row.get(key) != value for key, value in wanted.items()):
            return None
        with suppress(OSError, KeyError, TypeError):
            if row.get("options", "") == str(self.options) and set(row["parts"]) <= set(self._present(self._names)):
                paths = self._names if self.options.name else [self.place / name for name in self._names]
                return replace(Result.from_json(row).at(paths), stamp=stamp_of(self.file.path), skipped=True)
        return None

    def target(self, sha256: str | None) -> PartsFolder | Filing:
        """Return where the parts go, or raise InputRefused if another input's parts are there."""
        if is_remote(self.out) and (fault := unaddressable(*self.place.parts)):
            raise InputRefused(f"cannot have its parts written to {self.out}: {fault}")
        attic = self.out / REPLACED / self.place.as_posix() / f"{now().replace(':', '')}-{os.urandom(3).hex()}"
        versions = self._earlier.get("parts", [])
        if self.options.name:
            earlier = dict(zip(self._names, versions, strict=True))
            return Filing(self.out, digest(*self._key)[:32], self.overwrite, earlier, attic)
        if versions and self._earlier["sha256"] != sha256 and _real(self._earlier["file"]) != self._identity:
            with writing_to(self._folder):
                if self._present(self._names):
                    raise InputRefused(
                        f"{self._folder} already holds other files, the parts of {self._earlier['file']}, which even "
                        "--overwrite leaves alone: move them, or choose another folder with --out"
                    )
            versions = []
        original = None if is_remote(self.file.path) else self.file.path
        return PartsFolder(self._folder, self.overwrite, frozenset(versions), attic, original)

    def record(self, result: Result, sha256: str | None, mark: str) -> None:
        """Write the row of a result whose paths are relative to `out`."""
        paths = [document.path or "" for document in result.documents]
        parts = self._present(paths if self.options.name else [Path(path).name for path in paths])
        self._write(result.storable().to_json() | {"sha256": sha256, "mark": mark, "parts": parts}, *self._key)
        self.tidy()

    def record_refusal(self, error: str) -> None:
        """Write a row of its own, since parts from before may still be there."""
        with suppress(OSError):  # the disk may be the very cause
            self._write({"status": "refused", "error": error}, self.place, self.file)

    def tidy(self) -> None:
        """Remove an earlier refusal, and what a run left that died while another finished the input."""
        with suppress(OSError):
            Manifest(self.out).remove(self.place, self.file)
        if not is_remote(self.out):
            clear_dead_runs(self._folder)

    @property
    def _folder(self) -> Path:
        return self.out / self.place.as_posix()

    @property
    def _identity(self) -> str:
        return _real(storable(str(self.file)))

    @property
    def _key(self) -> tuple[object, ...]:
        return (self._identity, self.content, "filed") if self.options.name else (self.place,)

    @cached_property
    def _earlier(self) -> Row:
        with suppress(OSError):
            if isinstance((row := Manifest(self.out).read(*self._key)).get("parts"), list):
                return row
        return {}

    @property
    def _names(self) -> list[str]:
        """The earlier parts, each named by the start of its version."""
        return [version.rsplit(" ", 2)[0] for version in self._earlier.get("parts", [])]

    def _present(self, names: list[str]) -> list[str]:
        versions = versions_of(self.out, names) if self.options.name else versions_in(self._folder)
        return [versions[name] for name in names if name in versions]

    def _write(self, values: Row, *key: object) -> None:
        made = {"model": self.model, "model_version": self.model_version, "options": str(self.options)}
        Manifest(self.out).write(values | made | {"file": str(self.file)}, *key)


def _real(name: str) -> str:
    return name if "://" in name else os.path.realpath(name)
