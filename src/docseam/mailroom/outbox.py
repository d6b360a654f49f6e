"""Delivers each arrival exactly once, as a folder of parts that appears whole, and then its result beside it.

A delivery is first staged in full. Its row in the manifest then commits it, and two renames publish it. So after a
kill, what is staged with a row is still to be published, and what is staged without one never happened. A row alone
means that it was delivered, whether or not another program has taken it away since.
"""

import os
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from filelock import FileLock, Timeout

from docseam.errors import TryAgain, UsageError
from docseam.mailroom.arrivals import Arrival
from docseam.mailroom.disk import REVIEW, private_folder, sync
from docseam.parts.options import PartOptions
from docseam.parts.staging import writing_to
from docseam.runtime.files import digest, read_json, write_json
from docseam.splitting.batch.manifest import Manifest
from docseam.splitting.result import Refusal, Result, indexing
from docseam.splitting.route import NewFolder

HASH_LENGTHS = (8, 16, 64)  # a longer one is used only if a name is taken
LOCK_SECONDS = 5
INDEX_PAUSE = 4  # times as long as writing the index took, which grows with every delivery


class Outbox:
    """The manifest is kept in the workspace, since a program downstream may take all that lies in `out`."""

    def __init__(self, out: Path, workspace: Path, options: PartOptions, index: Path | None = None) -> None:
        self.out, self.workspace, self.options, self.index = out.absolute(), workspace.absolute(), options, index
        real, root = out.resolve(), workspace.resolve()
        # A folder inside the workspace stays the same one when the workspace moves.
        self.name = digest(str(real.relative_to(root) if real.is_relative_to(root) else real))[:16]
        self._own = self.workspace / REVIEW / "deliveries" / self.name
        self.manifest = Manifest(self._own)
        self._stages = self._own / "staged", self.out / ".docseam-staged"
        self._stage = self._stages[0]
        self._sole_user = FileLock(self._own / "lock", thread_local=False)
        self._committing = threading.Lock()
        self._indexed, self._index_due = False, 0.0

    def __enter__(self) -> Self:
        private_folder(self.workspace / REVIEW)
        self.out.mkdir(parents=True, exist_ok=True)
        try:
            self._sole_user.acquire(LOCK_SECONDS)
        except Timeout:
            raise UsageError(f"another docseam delivers to {self.out}: stop it, or choose another --out") from None
        for stage in self._stages:
            shutil.rmtree(stage / "building", ignore_errors=True)
        if not self._can_rename():
            self.stage_inside()
        if self.index:
            self._write_index()  # refuses a file that is not an index
            self._indexed = True
        return self

    def __exit__(self, *_: object) -> None:
        for folder in (self._stages[1] / "building", self._stages[1]):
            with suppress(OSError):
                folder.rmdir()
        self._sole_user.release()

    def stage_inside(self) -> None:
        """Stage in a hidden folder of `out`, as another disk or a cluster's workers need."""
        self._stage = self._stages[1]

    def has(self, arrival: Arrival) -> bool:
        """Return whether the arrival is delivered. A result that lies in `out` proves that too, and gets its row."""
        if self.manifest.read(arrival.key).get("status") == "ok":
            return True
        if (line := self.line_at(place := f"{arrival.place}-{arrival.content[:8]}")).get("status") != "ok":
            return False
        if line.get("sha256", arrival.content) != arrival.content:
            return False
        self.manifest.write({"model": None} | line | {"place": place}, arrival.key)
        return True

    def line_at(self, place: str) -> dict[str, object]:
        """Return the result or refusal that lies beside a delivery's folder. It is empty if there is none."""
        with suppress(OSError, ValueError):
            if isinstance(line := read_json(self.out / f"{place}.json"), dict):
                return line
        return {}

    def deliver(self, arrival: Arrival, write: Callable[[NewFolder], Result]) -> Result | None:
        """Have the parts written, and deliver them. Return their result, or None if they were delivered before."""
        with writing_to(self.out):
            (building := self._stage / "building").mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=building, ignore_cleanup_errors=True) as own:
                made = Path(own, "made")
                result = write(NewFolder(made / "parts", Path(Path(arrival.place).name), self.options))
                with self._committing:
                    return None if self.has(arrival) else self._commit(arrival, result, made)

    def refuse(self, arrival: Arrival, refusal: Refusal) -> bool:
        """Put a refusal where the result would lie. Return whether it is news."""
        with writing_to(self.out), self._committing:
            if self.manifest.read(arrival.key).get("error") == refusal.error:
                return False
            write_json(self.out / f"{self._free_place(arrival)}.json", refusal.to_json())
            self.manifest.write(refusal.to_json() | {"sha256": arrival.content}, arrival.key)
            return True

    def catch_up(self) -> None:
        """Publish what a kill or a failure left staged, and bring the index up to date."""
        with writing_to(self.out), self._committing:
            for staged in [path for stage in self._stages for path in stage.glob("[0-9a-f]" * 32)]:
                self._publish(staged)
            if self._indexed or not self.index or time.monotonic() < self._index_due:
                return
            self._indexed, start = True, time.thread_time()
        try:
            self._write_index()
            self._index_due = time.monotonic() + INDEX_PAUSE * (time.thread_time() - start)
        except BaseException:
            self._indexed = False
            raise

    def _commit(self, arrival: Arrival, result: Result, made: Path) -> Result:
        place, staged = self._free_place(arrival), self._stage / arrival.key
        result = result.under(self.out / place)
        line = result.storable().to_json() | {"file": arrival.file, "sha256": arrival.content}
        write_json(made / "result.json", line)
        sync(*made.rglob("*"), made)
        shutil.rmtree(staged, ignore_errors=True)  # it has no row
        made.rename(staged)
        sync(staged.parent)
        row = self.manifest.write(line | {"place": place}, arrival.key)
        self._indexed = False
        sync(row, row.parent)
        self._publish(staged)
        return result

    def _publish(self, staged: Path) -> None:
        if (row := self.manifest.read(staged.name)).get("status") == "ok":
            for name, suffix in (("parts", ""), ("result.json", ".json")):
                if (staged / name).exists():
                    (target := self.out / f"{row['place']}{suffix}").parent.mkdir(parents=True, exist_ok=True)
                    (staged / name).replace(target)
        shutil.rmtree(staged)

    def _free_place(self, arrival: Arrival) -> str:
        for place in (f"{arrival.place}-{arrival.content[:length]}" for length in HASH_LENGTHS):
            refused = self.line_at(place).get("status") == "refused"
            if not os.path.lexists(self.out / place) and (refused or not os.path.lexists(self.out / f"{place}.json")):
                return place
        raise TryAgain(f"cannot be delivered, since {self.out / place} is in the way: move that")

    def _can_rename(self) -> bool:
        """Two mounts of one disk have the same device number, so only trying tells."""
        probe = f".docseam-{self.name}"
        try:
            (self._own / probe).mkdir(exist_ok=True)
            (self._own / probe).rename(self.out / probe)
        except OSError:
            return False
        with suppress(OSError):
            (self.out / probe).rmdir()
        return True

    def _write_index(self) -> None:
        rows = [row for row in self.manifest.rows() if row["status"] == "ok"]
        with indexing(self.index) as add:
            for row in sorted(rows, key=lambda row: (row["time"], row["place"])):
                add(Result.from_json(row))
