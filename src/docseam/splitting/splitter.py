"""Splits files with a saved model."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from docseam.errors import InputRefused
from docseam.models.model import CARD, read_card
from docseam.runtime.files import folder_digest
from docseam.runtime.locations import Named, is_remote, locate
from docseam.runtime.workers import Workers
from docseam.splitting.batch.inputs import Listed, list_inputs
from docseam.splitting.batch.manifest import Entry
from docseam.splitting.finding import Finder
from docseam.splitting.jobs import Job, found_in
from docseam.splitting.opening import opened
from docseam.splitting.result import Refusal, Result
from docseam.splitting.spreading import Progress, map_files
from docseam.splitting.tasks import Saved
from docseam.splitting.writing import Target, write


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
        """From the model's content, so the same wherever it is copied."""
        return folder_digest(self.folder)[:12]

    def split(
        self,
        path: Named,
        password: str | None = None,
        *,
        parts_folder: Path | None = None,
        overwrite: bool = False,
        progress: Progress | None = None,
        among: int = 1,
    ) -> Result:
        """Find a file's documents, or raise InputRefused. With `parts_folder`, write them there as well.

        `among` is how many files are being split at once: with enough, sharing out their pages only costs time.
        """
        spread = -(-2 * self.workers.count // among)
        if parts_folder is None:
            job = Job(locate(path).absolute(), password, None, spread)
            return replace(job.run(self._finder, progress), file=str(path))
        with opened(self.workers, locate(path), password) as source:
            result = replace(found_in(self._finder, source, spread, progress), file=str(path))
            return result.written(parts_folder, write(self.workers, source, result, Target(parts_folder, overwrite)))

    def split_all(
        self,
        paths: Iterable[Named],
        out: Named | None = None,
        password: str | None = None,
        overwrite: bool = False,
        progress: Progress | None = None,
    ) -> Iterator[Result | Refusal]:
        """Split files and folders of files, several at a time. Without `out`, nothing is written.

        Files that the manifest in `out` shows to be finished are skipped, unless `overwrite` is set.
        """
        given, root = [locate(path) for path in paths], None if out is None else locate(out)
        files = list_inputs(given, root)
        if root and not is_remote(root):
            with suppress(OSError):  # writing will name the cause
                root.mkdir(parents=True, exist_ok=True)
        self.workers.require(*given, *([root] if root else []))
        run = (root.absolute(), overwrite, self.model.card.name, self.version) if root else None

        def split_one(file: Listed, spread: int) -> Result:
            path = file.path.absolute()
            entry = Entry(*run, path, file.place) if run else None
            try:
                result = replace(Job(path, password, entry, spread).run(self._finder, progress), file=str(file.path))
            except InputRefused as error:
                if entry:
                    entry.record_refusal(str(error))
                raise
            return result.written(root / file.place.as_posix(), ()) if root else result

        return map_files(self.workers, split_one, files)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workers.close()
