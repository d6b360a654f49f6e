"""The one way that an input goes: open, read pages, decide, write parts, record. Every door takes it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from docseam.defaults import default_params
from docseam.errors import TryAgain
from docseam.pages.page import ReadSettings, read_settings
from docseam.parts.options import PartOptions
from docseam.parts.publishing import PartsFolder
from docseam.runtime.locations import versions_in
from docseam.runtime.workers import InProcess, Workers
from docseam.splitting.batch.entry import Entry
from docseam.splitting.batch.manifest import mark_of
from docseam.splitting.finding import Finder
from docseam.splitting.opening import CHANGED, Container, InputFile, OpenInput, check_unchanged, open_input, using
from docseam.splitting.result import Result
from docseam.splitting.spreading import Progress
from docseam.splitting.tasks import Saved
from docseam.splitting.writing import Target, Writer


class NewFolder(NamedTuple):
    """A folder for just one input's parts, such as a download's. It needs no manifest."""

    out: Path
    place: Path  # only for the template's {source}
    options: PartOptions


class _Opened(NamedTuple):
    bundle: OpenInput
    mark: str  # for the manifest, from before the input was read


@dataclass(frozen=True, repr=False)
class Route:
    file: InputFile
    password: str | None = None
    output: Entry | NewFolder | None = None  # none if nothing is to be written
    spread: int = 1  # see `map_files`

    def split(self, finder: Finder, progress: Progress | None = None) -> Result | Container:
        """Return the result, with paths relative to the output's folder, or the members if the input has those.

        While there are inputs enough to go round, a short one is a single task. The others are shared out.
        """
        workers = finder.workers
        if self.spread > 1:
            state = self._open(workers)
        else:
            state = workers.submit(self._split_alone, finder.saved, workers.scratch, workers.span).result()
        if isinstance(state, _Opened):
            return self._finish(finder, state, progress)
        if progress and isinstance(state, Result) and not state.skipped:
            progress(state.pages, state.pages)
        return state

    def write(self, workers: Workers, decided: Result, reading: ReadSettings | None = None) -> Result:
        """Write the parts of documents that are decided already, by a model or a person. Return their result."""
        mark, bundle = self._mark(), open_input(workers, self.file, self.password, isinstance(self.output, Entry))
        with using(workers, bundle):
            if isinstance(bundle, Container) or bundle.pages != decided.pages:
                raise TryAgain(CHANGED)
            check_unchanged(decided.stamp or bundle.stamp)
            return self._write(workers, _Opened(bundle, mark), decided, reading or _default_reading())

    def _split_alone(self, saved: Saved, scratch: Path, most_pages: int) -> Result | Container | _Opened:
        state = self._open(here := InProcess(scratch))
        if isinstance(state, _Opened) and state.bundle.pages <= most_pages:
            return self._finish(Finder(here, saved.load(), saved), state, None)
        return state

    def _mark(self) -> str:
        return mark_of(self.file.path) if isinstance(self.output, Entry) else ""

    def _open(self, workers: Workers) -> Result | Container | _Opened:
        mark, entry = self._mark(), self.output if isinstance(self.output, Entry) else None
        if entry and (result := entry.finished(mark=mark)):
            entry.tidy()
            return result
        found = open_input(workers, self.file, self.password, hashed=entry is not None)
        if entry and isinstance(found, Container):
            entry.tidy()
        return found if isinstance(found, Container) else _Opened(found, mark)

    def _finish(self, finder: Finder, opened: _Opened, progress: Progress | None) -> Result:
        bundle, card = opened.bundle, finder.model.card
        with using(finder.workers, bundle):
            if isinstance(self.output, Entry):
                entry = self.output.of_content(bundle.sha256)
                if result := entry.finished(sha256=bundle.sha256):
                    return _recorded(entry, opened, result)
                entry.target(bundle.sha256)  # refuses before the pages are read
            found = finder.find(bundle, self.spread, progress)
            check_unchanged(bundle.stamp)
            result = Result(
                str(self.file),
                bundle.pages,
                bundle.warnings,
                found.documents,
                card.name,
                start_chance=found.start_chance,
                turns=found.turns,
                scanned=found.scanned,
                stamp=bundle.stamp,
                locked=bool(bundle.password),
            )
            return self._write(finder.workers, opened, result.warned(*found.warnings), card.reading)

    def _write(self, workers: Workers, opened: _Opened, result: Result, reading: ReadSettings) -> Result:
        if not (output := self.output):
            return result
        entry = output.of_content(opened.bundle.sha256) if isinstance(output, Entry) else None
        target: Target = entry.target(opened.bundle.sha256) if entry else PartsFolder(output.out)
        writer = Writer(workers, output.options, reading, self.spread)
        paths, warnings = writer.write(opened.bundle, result, output.place.as_posix(), target)
        result = result.at(path.relative_to(output.out) for path in paths).warned(*warnings)
        return _recorded(entry, opened, result, target) if entry else result


@cache
def _default_reading() -> ReadSettings:
    params = default_params()
    return read_settings(params["read"] | {"ocr": params["ocr"]})


def _recorded(entry: Entry, opened: _Opened, result: Result, target: Target | None = None) -> Result:
    try:
        entry.record(result, opened.bundle.sha256, opened.mark)
        if target and target.attic and (target.earlier or target.overwrite) and versions_in(target.attic):
            return result.warned(f"the parts of an earlier split were moved to {target.attic}")
    except OSError as error:
        return result.warned(f"the parts are written, but not their row in the manifest ({error}): run this again")
    return result
