"""Keeps the model loaded, and follows the registry without letting a slow server hold up requests."""

import logging
import threading
import time
from pathlib import Path
from typing import NamedTuple

from docseam.errors import DocseamError
from docseam.models.model import CARD
from docseam.registry import drift, refs
from docseam.registry.naming import server_uri
from docseam.runtime.workers import Workers
from docseam.splitting.result import Result
from docseam.splitting.splitter import Splitter
from docseam.workspace.paths import Workspace

log = logging.getLogger("docseam")
FRESH_SECONDS = 0.25  # asking the registry for every file would cost as much as splitting a page
# Requests wait for a look at the registry, or a burst would go to a model that was retired long ago. But not for long.
ANSWER_SECONDS, DOWNLOAD_SECONDS, LOCAL_SECONDS = 0.5, 3.0, 60.0


class Loaded(NamedTuple):
    splitter: Splitter
    name: str
    id: str  # from its files, so it outlives a move of the workspace


class Champion:
    """A REF that names no model is an error. Without one, a champion that cannot be found is looked for again."""

    def __init__(self, ref: str | None, workspace: Workspace, workers: Workers) -> None:
        self._ref, self._workspace, self._workers = ref, workspace, workers
        self._remote = bool(server_uri(workspace))
        self._lock = threading.Lock()
        self._looking: threading.Thread | None = None
        self._loaded: Loaded | None = None
        self._seen: tuple[Path, int] | None = None
        self._complaint, self._due, self._wait_until = "", 0.0, 0.0
        (self._refresh if ref else self._look)()

    def current(self) -> Loaded | None:
        """Return the model to split with. One that cannot be found or loaded never displaces one that works."""
        with self._lock:
            if not (self._looking and self._looking.is_alive()) and time.monotonic() >= self._due:
                self._allow(ANSWER_SECONDS)
                self._looking = threading.Thread(target=self._look, daemon=True)
                self._looking.start()
            looking = self._looking
        while looking and looking.is_alive() and (left := self._wait_until - time.monotonic()) > 0:
            looking.join(left)
        return self._loaded

    def record(self, loaded: Loaded, result: Result) -> None:
        """Note a result for the report's warning of drift."""
        drift.record(self._workspace, loaded.splitter.folder, result)

    def _allow(self, seconds: float) -> None:
        """Set how long requests wait. For a server that failed last time, they do not."""
        patience = LOCAL_SECONDS if not self._remote else 0 if self._complaint else seconds
        self._wait_until = time.monotonic() + patience

    def _look(self) -> None:
        try:
            self._refresh()
            self._complaint = ""
        except (DocseamError, OSError) as error:
            # The text of a network error holds addresses in memory, which differ each time.
            if not self._complaint or (not self._remote and str(error) != self._complaint):
                log.warning("%s. Going on with %s.", error, self._loaded.name if self._loaded else "no model")
            self._complaint = str(error)
            self._due = time.monotonic() + FRESH_SECONDS

    def _refresh(self) -> None:
        place = refs.locate(self._ref, self._workspace)
        self._allow(DOWNLOAD_SECONDS)
        folder = refs.fetch(place, self._workspace)
        seen = folder, (folder / CARD).stat().st_mtime_ns if (folder / CARD).exists() else 0
        if seen != self._seen:
            splitter = Splitter(folder, self._workers)
            self._loaded = Loaded(splitter, splitter.model.card.name, splitter.version)
            self._seen = seen
            log.info("Splitting with %s (%s).", self._loaded.name, self._loaded.id)
        self._due = time.monotonic() + FRESH_SECONDS
