"""Workers on a Dask cluster. Each thread of a Dask worker hands its tasks to a child process, as one machine does."""

import io
import logging
import os
import shutil
import sys
import threading
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, Security, Worker, WorkerPlugin, get_worker

from docseam.errors import DocseamError, UsageError
from docseam.runtime.files import folder_digest
from docseam.runtime.leftovers import Leftovers
from docseam.runtime.locations import is_remote
from docseam.runtime.processes import ProcessPool, Task, WorkerLost
from docseam.runtime.workers import Workers, seconds_a_page

LOOK_SECONDS = 30  # how often a task that takes long asks whether any worker is left
WORKING = Path("docseam-working")  # like every relative path in a task, under the Dask worker's own folder
_pools: dict[str, ProcessPool] = {}  # on a Dask worker: they outlive a run, and keep their model loaded
_leftovers = Leftovers()


class Cluster(Workers):
    span = 200  # a task costs more than on one machine, and each worker that shares in a file may have to fetch it
    remote = True

    def __init__(self, address: str, count: int | None = None) -> None:
        """`count` is how many workers to keep busy; by default, as many threads as the cluster has now."""
        self._address, self._seconds_a_page = address, seconds_a_page()
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # what matters comes as an error
        logging.getLogger("distributed.client").setLevel(logging.NOTSET)
        self.scratch = WORKING / os.urandom(8).hex()
        self._group = f"docseam-{self.scratch.name}"  # one for all tasks: a scheduler never forgets a group
        self._discarded: list[Path] = []
        self._lock, self._looking, self._door = threading.Lock(), threading.Lock(), threading.Lock()
        if address.startswith("tls://") and not Security().tls_ca_file:  # Dask would fail, and then hang for a minute
            raise UsageError(f"{address} needs certificates: name them in Dask's settings, under distributed.comm.tls")
        try:
            self._client = Client(address, set_as_default=False, name="docseam")
        except (OSError, ValueError) as error:
            raise UsageError(
                f"no Dask scheduler answers at {address} ({error}): start one with `dask scheduler`, "
                "and give the address that it prints"
            ) from None
        with self._connected():
            present = self._await_workers()
        self.count = count or present
        self._in_flight = 2 * self.count  # each worker has its next task at hand
        self._threads, self._slots = ThreadPoolExecutor(self._in_flight), threading.Semaphore(self._in_flight)

    def fork(self) -> None:
        """Dask has started the workers."""

    def carry(self, folder: Path) -> Path:
        """Send a small folder to every worker, and return where tasks find it."""
        plugin = _Carried(folder)
        with self._connected():
            self._client.register_plugin(plugin)
        return Path(plugin.name)

    def require(self, *paths: Path) -> None:
        names = [str(path.absolute()) for path in paths if not is_remote(path) and path.exists()]
        for worker, missing in self._everywhere(_missing, names).items():
            if missing:
                raise UsageError(
                    f"the worker {worker} cannot see {missing[0]}: mount it at the same path on every machine, "
                    "or use a URL"
                )

    def discard(self, folder: Path) -> None:
        """Any worker may have a copy. Telling them all once in `count` files costs one message a file."""
        with self._lock:
            self._discarded.append(folder)
            if len(self._discarded) < self.count:
                return
            folders, self._discarded = self._discarded, []
        self._everywhere(_remove, folders)

    def close(self) -> None:
        self._threads.shutdown(wait=False)
        with suppress(DocseamError):
            self._everywhere(_remove, [self.scratch])
        self._client.close()

    def _run(self, task: Task) -> bytes:
        """Dask blames every task that a dead worker held, so one that it gives up on is tried once more, alone."""
        for slots in (1, self._in_flight):
            with self._holding(slots), self._connected(), suppress(KilledWorker):
                future = self._client.submit(_run, task, self.scratch, key=(self._group, os.urandom(8).hex()))
                while True:
                    with suppress(TimeoutError):
                        return bytes(future.result(LOOK_SECONDS))
                    self._await_workers()
        raise WorkerLost("kept killing the cluster's workers, and is set aside: split it alone, on one machine")

    @contextmanager
    def _holding(self, slots: int) -> Iterator[None]:
        with self._door:  # while one waits for all the slots, none may pass it
            for _ in range(slots):
                self._slots.acquire()
        try:
            yield
        finally:
            self._slots.release(slots)

    def _await_workers(self) -> int:
        """How many threads the cluster has, once it has any."""
        with self._looking:
            while not (threads := self._client.scheduler_info(n_workers=0)["total_threads"]):
                print(f"Waiting for a worker to join {self._address}", file=sys.stderr)
                self._client.wait_for_workers(1)
        return int(threads)

    def _everywhere(self, function: Callable[..., Any], argument: object) -> dict[str, Any]:
        with self._connected():
            answers: dict[str, Any] = self._client.run(function, argument, on_error="ignore")
        return answers

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._client.status != "running":  # or each call would wait for the scheduler to come back
                raise ConnectionError
            yield
        except ImportError as error:
            raise UsageError(
                f"the cluster at {self._address} lacks a package ({error}): "
                "install this version of docseam on its scheduler and workers"
            ) from None
        except Exception as error:  # without its scheduler, a client fails in many ways
            if self._client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise DocseamError(
                f"lost the cluster at {self._address}: what is finished is kept, so run the same command again"
            ) from error


class _Carried(WorkerPlugin):
    """Unpacks a folder on every worker, those that join later included."""

    idempotent = True

    def __init__(self, folder: Path) -> None:
        self.name = f"docseam-{folder_digest(folder)[:32]}"
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for path in folder.rglob("*"):
                archive.write(path, path.relative_to(folder))
        self.packed = packed.getvalue()

    def setup(self, worker: Worker) -> None:
        with zipfile.ZipFile(io.BytesIO(self.packed)) as archive:
            archive.extractall(Path(worker.local_directory, self.name))


def _run(task: Task, scratch: Path) -> bytes:
    folder = get_worker().local_directory
    with _leftovers.using(folder / scratch):
        return _pools.setdefault(folder, ProcessPool(Path(folder) / WORKING, Path(folder))).run(task)


def _missing(names: list[str]) -> list[str]:
    return [name for name in names if not Path(name).exists()]


def _remove(folders: list[Path], dask_worker: Worker) -> None:
    for folder in folders:
        shutil.rmtree(Path(dask_worker.local_directory) / folder, ignore_errors=True)
