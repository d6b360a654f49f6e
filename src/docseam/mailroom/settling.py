"""Tells when a sender, or a person, has finished with something."""

import time
from collections.abc import Hashable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil

K = TypeVar("K", bound=Hashable)
# Senders write under such a name and rename afterwards. Taken under both names, a file would be delivered twice.
TEMPORARY = (".tmp", ".part", ".partial", ".filepart", ".crdownload", ".download")


class Settling[K: Hashable]:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._since: dict[K, tuple[object, float]] = {}

    def settled(self, states: Mapping[K, object]) -> list[K]:
        """Return those whose state has not changed for long enough. Those that are not given are forgotten."""
        now, before = time.monotonic(), self._since
        self._since = {
            key: before[key] if key in before and before[key][0] == state else (state, now)
            for key, state in states.items()
        }
        return [key for key, (_, since) in self._since.items() if now - since >= self._seconds]


def unfinished(path: Path) -> bool:
    """Return whether a file has a temporary name or is empty: some scanners create a file long before they fill it."""
    with suppress(OSError):
        return path.suffix.lower() in TEMPORARY or not path.stat().st_size
    return False


def being_written() -> set[Path]:
    """Return the files that a process on this machine has open for writing."""
    return {
        Path(file.path)
        for process in psutil.process_iter(["open_files"])
        for file in process.info["open_files"] or ()
        if getattr(file, "mode", "r") != "r"
    }
