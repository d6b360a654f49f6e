"""Finds the files in a folder that are new and completely written. The folder is never changed."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from docseam.errors import InputRefused, UsageError
from docseam.mailroom.arrivals import arrival_of
from docseam.mailroom.outbox import Outbox
from docseam.mailroom.settling import Settling, being_written, unfinished
from docseam.runtime.files import digest, legible
from docseam.splitting.batch.inputs import NOTHING, list_inputs
from docseam.splitting.batch.manifest import mark_of

OVERDUE_SECONDS = 600  # after which a file that is still unfinished is reported
FIRST_PAUSE, LONGEST_PAUSE = 2, 300  # seconds, after a failure whose cause may pass


class _Retry(NamedTuple):
    when: float = 0
    pause: float = FIRST_PAUSE / 2
    why: str = ""


class Inbox:
    def __init__(self, folder: Path, outbox: Outbox, password: str | None, quiet_seconds: float) -> None:
        if not folder.is_dir():
            raise UsageError(f"the watched folder {folder} is not there")
        if folder.resolve().is_relative_to(outbox.out.resolve()):
            raise UsageError(f"the watched folder {folder} lies in the output folder: choose another --out")
        if outbox.workspace.resolve().is_relative_to(folder.resolve()):
            raise UsageError(f"the watched folder {folder} holds the workspace: give it a folder of its own")
        self.folder, self.outbox, self.password, self.quiet_seconds = folder.absolute(), outbox, password, quiet_seconds
        self._quiet, self._overdue = Settling[Path](quiet_seconds), Settling[Path](OVERDUE_SECONDS)
        self._taken: dict[Path, str] = {}  # each with its mark, to spare reading the manifest at every look
        self._retries: dict[Path, _Retry] = {}
        self._problems: list[str] = []
        self.settling = 0  # how many new files have not been quiet for long enough

    @property
    def troubles(self) -> list[str]:
        """Return why each file that is stuck has not been taken yet."""
        return self._problems + [retry.why for retry in list(self._retries.values())]

    def look(self) -> dict[Path, str]:
        """Return the new files that have stayed the same for long enough, each with its mark."""
        problems: list[str] = []
        marks = dict(self._marks(problems))
        self._taken = {path: mark for path, mark in marks.items() if self._is_taken(path, mark)}
        new = {path: mark for path, mark in marks.items() if path not in self._taken}
        self._retries = {path: retry for path, retry in self._retries.items() if path in new}
        early = {path: new.pop(path) for path in list(new) if unfinished(path)}
        overdue = self._overdue.settled(early)
        self._problems = problems + [f"{legible(path)} is still empty, or has a temporary name" for path in overdue]
        quiet = self._quiet.settled(new)
        self.settling = len(new) - len(quiet)
        due = [path for path in quiet if self._retries.get(path, _Retry()).when <= time.monotonic()]
        busy = being_written() if due else set()
        return {path: new[path] for path in due if path.resolve() not in busy}

    def record(self, path: Path, mark: str, locked: bool) -> None:
        """Note that a file is dealt with. One that lacked its password is taken again by a run that has one."""
        row = {"file": str(path), "status": "taken", "mark": mark, "locked": locked}
        self.outbox.manifest.write(row, path.relative_to(self.folder))
        self._taken[path] = mark
        self._retries.pop(path, None)

    def postpone(self, path: Path, why: str) -> None:
        """Try a file again later, after an ever longer pause."""
        pause = min(2 * self._retries.get(path, _Retry()).pause, LONGEST_PAUSE)
        self._retries[path] = _Retry(time.monotonic() + pause, pause, why)

    def _marks(self, problems: list[str]) -> Iterator[tuple[Path, str]]:
        for file in list_inputs([self.folder], self.outbox.out, *filter(None, [self.outbox.index])):
            if not file.problem:
                with suppress(InputRefused, OSError):  # it is gone again
                    yield file.path, mark_of(file.path)
            elif file.problem != NOTHING:
                problems.append(f"{legible(file.path)} {file.problem}")

    def _is_taken(self, path: Path, mark: str) -> bool:
        if self._taken.get(path) == mark:
            return True
        with suppress(OSError):
            self._adopt(path, mark)
        row = self.outbox.manifest.read(path.relative_to(self.folder))
        return row.get("mark") == mark and not (row["locked"] and self.password)

    def _adopt(self, path: Path, mark: str) -> None:
        """Turn the mark that docseam 0.1 left in `.done` into a row."""
        status = path.stat()
        done = (
            self.outbox.out / ".done" / digest(str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)[:32]
        )
        if done.exists() and not self.outbox.manifest.read(path.relative_to(self.folder)):
            arrival = arrival_of(path, self.folder)
            line = self.outbox.line_at(f"{arrival.place}-{arrival.content[:8]}")
            self.record(path, mark, locked="password" in str(line.get("error")))
