"""Takes one file of a batch from its name to its row in the manifest."""

from dataclasses import dataclass, replace
from pathlib import Path

from docseam.parts.staging import clear_dead_runs
from docseam.runtime.locations import is_remote, versions_in
from docseam.runtime.workers import InProcess, Workers
from docseam.splitting.batch.manifest import Entry
from docseam.splitting.finding import Finder
from docseam.splitting.opening import OpenInput, open_input, using
from docseam.splitting.result import Result
from docseam.splitting.spreading import Progress
from docseam.splitting.tasks import Saved
from docseam.splitting.writing import write


@dataclass(frozen=True)
class Opened:
    source: OpenInput
    mark: str = ""  # for the manifest, from before the file was read


@dataclass(frozen=True, repr=False)
class Job:
    path: Path
    password: str | None
    entry: Entry | None  # none if nothing is to be written
    spread: int

    def run(self, finder: Finder, progress: Progress | None) -> Result:
        """While there are files enough to go round, a short one is a single task. The others are shared out."""
        workers = finder.workers
        if self.spread > 1:
            state = self._begin(workers)
        else:
            state = workers.submit(self._alone, finder.saved, workers.scratch, workers.span).result()
        if isinstance(state, Opened):
            return self._finish(finder, state, progress)
        if progress and not state.skipped:
            progress(state.pages, state.pages)
        return state

    def _alone(self, saved: Saved, scratch: Path, most_pages: int) -> Result | Opened:
        here = InProcess(scratch)
        state = self._begin(here)
        if isinstance(state, Opened) and state.source.pages <= most_pages:
            return self._finish(Finder(here, saved.load(), saved), state, None)
        return state

    def _begin(self, workers: Workers) -> Result | Opened:
        if not self.entry:
            return Opened(open_input(workers, self.path, self.password))
        mark = self.entry.mark()
        if result := self.entry.finished(mark=mark):
            self.entry.clear_refusal()
            if not is_remote(self.entry.folder):
                clear_dead_runs(self.entry.folder)  # one may have died while another finished the file
            return result
        return Opened(open_input(workers, self.path, self.password, hashed=True), mark)

    def _finish(self, finder: Finder, state: Opened, progress: Progress | None) -> Result:
        with using(finder.workers, state.source) as source:
            if not self.entry:
                return found_in(finder, source, self.spread, progress)
            target, notes = self.entry.target(), []
            if not (result := self.entry.finished(sha256=source.sha256)):
                result = found_in(finder, source, self.spread, progress)
                result = result.written(target.folder, write(finder.workers, source, result, target, self.spread))
        try:
            if target.earlier and target.attic and versions_in(target.attic):
                notes.append(f"the parts of an earlier split were moved to {target.attic}")
            self.entry.record(result, source.sha256, state.mark)
        except OSError as error:
            notes.append(f"the parts are written, but not their row in the manifest ({error}): run this again")
        return replace(result, warnings=(*result.warnings, *notes))


def found_in(finder: Finder, source: OpenInput, spread: int, progress: Progress | None) -> Result:
    found = finder.find(source, spread, progress)
    warnings = (*source.warnings, *found.warnings)
    result = Result(
        str(source.path),
        source.pages,
        warnings,
        found.documents,
        "ok",
        found.start_chance,
        source.stamp,
        source.password,
    )
    result.check_unchanged()
    return result
