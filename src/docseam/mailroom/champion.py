"""Keeps the model loaded, and follows the registry."""

import logging
import threading
import time
from pathlib import Path
from typing import NamedTuple

from docseam.errors import DocseamError
from docseam.models.model import CARD
from docseam.registry import drift
from docseam.registry.refs import resolve
from docseam.runtime.workers import Workers
from docseam.splitting.result import Result
from docseam.splitting.splitter import Splitter
from docseam.workspace.paths import Workspace

log = logging.getLogger("docseam")
FRESH_SECONDS = 0.25  # asking the registry for every file would cost as much as splitting a page


class Loaded(NamedTuple):
    splitter: Splitter
    name: str
    id: str  # from its files, so it outlives a move of the workspace


class Champion:
    """Without a REF there may be no model yet. A REF that names none is an error."""

    def __init__(self, ref: str | None, workspace: Workspace, workers: Workers) -> None:
        self._ref, self._workspace, self._workers = ref, workspace, workers
        self._lock = threading.Lock()
        self._loaded: Loaded | None = None
        self._seen: tuple[Path, int] | None = None
        self._complaint, self._due = "", 0.0
        if ref:
            self._refresh()

    def current(self) -> Loaded | None:
        """A model that cannot be found or loaded never displaces one that works."""
        with self._lock:  # requests wait for a new champion, or a burst would go to one that was retired long ago
            if time.monotonic() >= self._due:
                try:
                    self._refresh()
                    self._complaint = ""
                except (DocseamError, OSError) as error:
                    if str(error) != self._complaint:
                        log.warning("%s. Going on with %s.", error, self._loaded.name if self._loaded else "no model")
                    self._complaint = str(error)
                self._due = time.monotonic() + FRESH_SECONDS
            return self._loaded

    def record(self, loaded: Loaded, result: Result) -> None:
        """For the report's warning of drift."""
        drift.record(self._workspace, loaded.splitter.folder, result)

    def _refresh(self) -> None:
        folder = resolve(self._ref, self._workspace)
        seen = folder, (folder / CARD).stat().st_mtime_ns if (folder / CARD).exists() else 0
        if seen != self._seen:
            splitter = Splitter(folder, self._workers)
            self._loaded = Loaded(splitter, splitter.model.card.name, splitter.version)
            self._seen = seen
            log.info("Splitting with %s (%s).", self._loaded.name, self._loaded.id)
