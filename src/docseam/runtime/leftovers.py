"""Removes the working copies of a run that was killed, and so could not tell the cluster's workers to."""

import shutil
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

IDLE_SECONDS = 120.0  # a run that is still alive only has its copies made again


class Leftovers:
    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds, self._lock = idle_seconds, threading.Lock()
        self._users: Counter[Path] = Counter()
        self._left: dict[Path, float] = {}  # when a task last ended, for each folder that is watched

    @contextmanager
    def using(self, folder: Path) -> Iterator[None]:
        """Keep the folder meanwhile. It is removed once no task has used it for a while."""
        with self._lock:
            if folder not in self._left:
                threading.Thread(target=self._watch, args=[folder], daemon=True).start()
            self._users[folder] += 1
            self._left[folder] = time.monotonic()
        try:
            yield
        finally:
            with self._lock:
                self._users[folder] -= 1
                self._left[folder] = time.monotonic()

    def _watch(self, folder: Path) -> None:
        while True:
            time.sleep(self._idle_seconds / 4)
            with self._lock:
                if not self._users[folder] and time.monotonic() > self._left[folder] + self._idle_seconds:
                    del self._users[folder], self._left[folder]
                    shutil.rmtree(folder, ignore_errors=True)
                    return
