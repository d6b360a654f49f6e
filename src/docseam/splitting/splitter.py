"""Splits inputs with a saved model."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

from docseam.errors import InputRefused
from docseam.models.model import CARD, read_card
from docseam.pages.page import ReadSettings
from docseam.parts.options import PartOptions
from docseam.runtime.files import folder_digest
from docseam.runtime.locations import Named, is_remote, locate
from docseam.runtime.workers import InProcess, Workers
from docseam.splitting.batch.entry import Entry
from docseam.splitting.batch.inputs import Listed, folder_name, list_inputs
from docseam.splitting.finding import Finder
from docseam.splitting.opening import Container, InputFile, using
from docseam.splitting.result import Refusal, Result, indexing
from docseam.splitting.route import NewFolder, Route
from docseam.splitting.spreading import Progress, map_files
from docseam.splitting.tasks import Saved

FEW_PAGES = 500  # copying fewer does not repay starting processes
_ONE_WRITER = threading.Lock()  # PyMuPDF is not thread-safe


class _Origin(NamedTuple):
    """What it takes to write a result's parts later, also after its splitter is closed."""

    file: InputFile
    place: Path
    password: str | None
    model_version: str
    reading: ReadSettings


@dataclass(frozen=True, kw_only=True)
class Split(Result):
    """A result whose parts can still be written."""

    origin: _Origin = field(repr=False, compare=False)

    def write(self, folder: Named, overwrite: bool = False, *, index: Named | None = None, **options: Any) -> Self:
        """Write the parts to `folder`/NAME/ as the command does, and return the result with their paths.

        The options are those of `PartOptions`.
        """
        file, place, password, version, reading = self.origin
        out, wanted = locate(folder), PartOptions(**options)
        with _ONE_WRITER, indexing(index) as add, TemporaryDirectory(prefix="docseam-") as scratch:
            if file.member:
                unpacked = Path(scratch, "members", file.member.unpacked.name)
                file = file._replace(member=file.member._replace(unpacked=unpacked))
            entry = Entry(out.absolute(), place, file, wanted, overwrite, self.model, version)
            with Workers() if wanted.searchable or self.pages > FEW_PAGES else InProcess(Path(scratch)) as workers:
                route = Route(file, password, entry, 2 * workers.count)
                result = route.write(workers, Result(**_fields(self)), reading).under(out)
            add(result)
        return replace(self, documents=result.documents, warnings=result.warnings)


class Splitter:
    """A loaded model and its workers. Any number of threads may use it at once."""

    def __init__(self, folder: Path, workers: Workers | None = None) -> None:
        read_card(folder)  # names the cause if this is no model
        self.folder = folder.absolute()
        saved = Saved(self.folder, (folder / CARD).stat().st_mtime_ns)
        self.model = saved.load()
        self.workers = workers or Workers()
        carried = self.workers.carry(self.folder)
        self._finder = Finder(self.workers, self.model, saved if carried == self.folder else Saved(carried, 0))

    @cached_property
    def version(self) -> str:
        """Return a hash of the model's content, which is the same wherever it is copied."""
        return folder_digest(self.folder)[:12]

    def split(self, path: Named, password: str | None = None, *, progress: Progress | None = None) -> Split:
        """Return one file's documents, or raise InputRefused. Nothing is written."""
        listed = Listed(locate(path), Path(folder_name(locate(path))))
        found = self.split_one(listed, password, None, 2 * self.workers.count, progress)
        if isinstance(found, Container):
            with using(self.workers, found):
                raise InputRefused(f"holds {len(found.members)} file(s), each with its own result: use `split_all`")
        return replace(found, file=str(path))

    def split_all(
        self,
        paths: Iterable[Named],
        out: Named | None = None,
        password: str | None = None,
        overwrite: bool = False,
        progress: Progress | None = None,
        *,
        index: Named | None = None,
        **options: Any,
    ) -> Iterator[Split | Refusal]:
        """Yield a result or a refusal for each file, splitting several at a time. Without `out`, no part is written.

        Files that the manifest in `out` shows to be finished are skipped, unless `overwrite` is set. The options are
        those of `PartOptions`, and the `index` is written after the last result.
        """
        wanted, given = PartOptions(**options), [locate(path) for path in paths]
        root = None if out is None else locate(out)
        files = list_inputs(given, root, *([Path(index)] if index else []))
        if root and not is_remote(root):
            with suppress(OSError):  # writing will name the cause
                root.mkdir(parents=True, exist_ok=True)
        self.workers.require(*given, *([root] if root else []))

        def work(listed: Listed, spread: int) -> Split | Container:
            if not root:
                return self.split_one(listed, password, None, spread, progress)
            name, file = self.model.card.name, listed.file.absolute()
            entry = Entry(root.absolute(), listed.place, file, wanted, overwrite, name, self.version)
            try:
                found = self.split_one(listed, password, entry, spread, progress)
            except InputRefused as error:
                entry.record_refusal(str(error))
                raise
            return found if isinstance(found, Container) else found.under(root)

        def results() -> Iterator[Split | Refusal]:
            with indexing(index) as add:
                for result in map_files(self.workers, work, files):
                    add(result)
                    yield result

        return results()

    def split_one(
        self,
        listed: Listed,
        password: str | None,
        output: Entry | NewFolder | None,
        spread: int,
        progress: Progress | None = None,
    ) -> Split | Container:
        """Return one input's result or members, as work for `map_files`. Parts' paths are relative to the output."""
        file = listed.file.absolute()
        found = Route(file, password, output, spread).split(self._finder, progress)
        if isinstance(found, Container):
            return found
        origin = _Origin(file, listed.place, password, self.version, self.model.card.reading)
        return Split(**_fields(replace(found, file=str(listed.file))), origin=origin)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workers.close()


def _fields(result: Result) -> dict[str, Any]:
    return {key: value for key, value in vars(result).items() if key != "origin"}
