"""Takes one file of a batch from its name to its row in the manifest."""

from dataclasses import dataclass, replace
from pathlib import Path

from docseam.locations import is_remote, versions_in
from docseam.splitting.batch import Progress
from docseam.splitting.finding import Finder
from docseam.splitting.manifest import Entry
from docseam.splitting.result import Result
from docseam.splitting.sources import Source, open_source, using
from docseam.splitting.staging import clear_dead_runs
from docseam.splitting.tasks import Saved
from docseam.splitting.writing import write
from docseam.workers import Here, Workers


@dataclass(frozen=True)
class Opened:
    source: Source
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
        here = Here(scratch)
        state = self._begin(here)
        if isinstance(state, Opened) and state.source.pages <= most_pages:
            return self._finish(Finder(here, saved.load(), saved), state, None)
        return state

    def _begin(self, workers: Workers) -> Result | Opened:
        if not self.entry:
            return Opened(open_source(workers, self.path, self.password))
        mark = self.entry.mark()
        if result := self.entry.finished(mark=mark):
            self.entry.clear_refusal()
            if not is_remote(self.entry.folder):
                clear_dead_runs(self.entry.folder)  # one may have died while another finished the file
            return result
        return Opened(open_source(workers, self.path, self.password, hashed=True), mark)

    def _finish(self, finder: Finder, state: Opened, progress: Progress | None) -> Result:
        with using(finder.workers, state.source) as source:
            if not self.entry:
                return finder.find(source, self.spread, progress)
            target, notes = self.entry.target(), []
            if not (result := self.entry.finished(sha256=source.sha256)):
                result = finder.find(source, self.spread, progress)
                result = result.written(target.folder, write(finder.workers, source, result, target, self.spread))
        try:
            if target.earlier and target.attic and versions_in(target.attic):
                notes.append(f"the parts of an earlier split were moved to {target.attic}")
            self.entry.record(result, source.sha256, state.mark)
        except OSError as error:
            notes.append(f"the parts are written, but not their row in the manifest ({error}): run this again")
        return replace(result, warnings=(*result.warnings, *notes))
