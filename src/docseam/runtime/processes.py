"""Child processes that can crash, hang or be killed without harm to anything but their own task.

Each has a socket of its own. The usual pools share one queue, which a worker that dies at the wrong moment breaks.
"""

import gc
import os
import pickle
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NoReturn

from docseam.errors import DocseamError, InputRefused

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
YOUNG_OBJECTS = 30_000  # between collections: a task's pages live until it ends, so searching them sooner is in vain
QUIET = 0.01  # of a page's time limit. Only a task's last attempt sends every beat, since only that one is reported.
ATTEMPTS = 2  # once may be an accident
_LONGEST = 1_000_000  # seconds: about the most that the system's timers take
_START = "import sys; from docseam.runtime.processes import serve; serve(0, *sys.argv[1:])"
_parent: Connection | None = None  # set in a child
_seconds_a_page = 0.0
_quiet = 0.0  # seconds after a beat in which another of as many pages is not sent
_last_beat = (0.0, 0)  # its time and pages


class WorkerLost(InputRefused):
    """A task's process died or ran out of time."""


@dataclass(frozen=True)
class Task:
    call: bytes = field(repr=False)  # a pickled function and its arguments, which may hold a password
    pages: int
    seconds_a_page: float


class ProcessPool:
    """Gives each calling thread a process to itself, and keeps it for the next task."""

    def __init__(self, scratch: Path, folder: Path = Path()) -> None:
        """The processes work in `folder`. `scratch` is removed when they end, even if this process is killed."""
        self._places = str(scratch), str(folder)
        self._idle: list[_Child] = []
        self._all: set[_Child] = set()
        self._lock = threading.Lock()
        self._closed = False

    def fork(self, count: int) -> None:
        """Start processes that share what this one has loaded, if that is safe: on Linux, with no other thread."""
        if sys.platform != "linux" or len(list(Path("/proc/self/task").iterdir())) > 1:
            return
        gc.freeze()  # or each child's collector would copy the memory that they share
        for _ in range(count):
            ours, theirs = Pipe()
            if not (pid := os.fork()):
                for connection in (ours, *(child.connection for child in self._all)):
                    connection.close()
                serve(theirs.fileno(), *self._places)
            theirs.close()
            self._idle.append(_Child(pid, ours))
            self._all.add(self._idle[-1])

    def run(self, task: Task) -> bytes:
        """Return the task's answer, for `unpack`."""
        for attempt in range(1, ATTEMPTS + 1):
            child = self._take()
            try:
                answer = child.run(task, last=attempt == ATTEMPTS)
            except WorkerLost as error:
                lost = error
                with self._lock:
                    self._drop(child)
                    self._check_open()
            else:
                self._idle.append(child)
                return answer
        return _pack_error(lost)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._all:
                child.signal(signal.SIGTERM)  # lets it remove what it was writing
            deadline = time.monotonic() + 2
            while not all(child.ended() for child in self._all) and time.monotonic() < deadline:
                time.sleep(0.002)
            for child in list(self._all):
                self._drop(child)
        shutil.rmtree(self._places[0], ignore_errors=True)

    def _take(self) -> _Child:
        with self._lock:
            self._check_open()
            while self._idle:
                if not (child := self._idle.pop()).ended():
                    return child
                self._drop(child)
            self._all.add(child := self._spawn())
            return child

    def _spawn(self) -> _Child:
        """A new interpreter, which neither inherits the caller's threads nor runs the caller's script again."""
        environment = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        environment.pop("MALLOC_TRIM_THRESHOLD_", None)  # Dask's setting, under which each image is paged in anew
        ours, theirs = Pipe()
        with theirs:
            pid = os.posix_spawn(
                sys.executable,
                [sys.executable, "-P", "-c", _START, *self._places],
                environment,
                file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), 0)],
                setsigmask=[signal.SIGINT],
            )
        return _Child(pid, ours)

    def _drop(self, child: _Child) -> None:
        child.signal(signal.SIGKILL)
        child.ended(wait=True)
        self._all.discard(child)

    def _check_open(self) -> None:
        if self._closed:
            raise DocseamError("the workers were stopped")


class _Child:
    def __init__(self, pid: int, connection: Connection) -> None:
        self.pid: int | None = pid
        self.connection = connection

    def run(self, task: Task, last: bool) -> bytes:
        doing, pages = "", task.pages
        try:
            self.connection.send((task, last))
            while self.connection.poll(_allowed(pages, task.seconds_a_page)):
                message = self.connection.recv()
                if isinstance(message, bytes):
                    return message
                doing, pages = message
            cause = f"took more than {task.seconds_a_page:g} seconds a page"
        except EOFError, OSError:
            cause = "crashed the reader, or needs more memory than there is"
        raise WorkerLost(f"{doing} {cause}: save or scan it again".lstrip())

    def signal(self, number: int) -> None:
        if self.pid:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def ended(self, wait: bool = False) -> bool:
        with suppress(ChildProcessError):
            if self.pid and not os.waitpid(self.pid, 0 if wait else os.WNOHANG)[0]:
                return False
        self.pid = None
        return True


def beat(doing: str = "", pages: int = 1) -> None:
    """In a task: restart its time limit, for so many pages, and say what to blame if the process is lost."""
    global _last_beat
    if _parent and (pages != _last_beat[1] or time.monotonic() >= _last_beat[0] + _quiet):
        _last_beat = time.monotonic(), pages
        _parent.send((doing, pages))
        _arm(pages)


def unpack(answer: bytes) -> Any:
    """Return a task's value, or raise its error."""
    value, error = pickle.loads(answer)
    if error:
        raise error
    return value


def die_with_parent(tidy: Callable[[], object] = lambda: None) -> None:
    """So that a killed run leaves nothing behind that goes on writing."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        tidy()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def serve(descriptor: int, scratch: str, folder: str) -> NoReturn:
    """A child's whole life."""
    global _parent, _seconds_a_page, _quiet, _last_beat

    def tidy() -> None:
        shutil.rmtree(scratch, ignore_errors=True)

    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        sys.unraisablehook = _exit_after_all
        os.dup2(2, 1)  # native libraries print, and standard output may be JSON
        os.chdir(folder)
        gc.set_threshold(YOUNG_OBJECTS)
        die_with_parent(tidy)
        _parent = Connection(descriptor)
        while True:
            task, last = _parent.recv()
            _seconds_a_page, _last_beat = task.seconds_a_page, (0, 0)
            _quiet = 0 if last else QUIET * _seconds_a_page
            _arm(task.pages)
            answer = _answer(task)
            signal.alarm(0)
            _parent.send(answer)
    except EOFError, ConnectionError:
        tidy()
    finally:
        os._exit(0)


def _exit_after_all(swallowed: sys.UnraisableHookArgs) -> None:
    """An exit that a signal raised inside a finaliser is lost, so the signal is sent again."""
    if swallowed.exc_type is SystemExit:
        threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(swallowed)


def _answer(task: Task) -> bytes:
    try:
        function, arguments = pickle.loads(task.call)
        return pickle.dumps((function(*arguments), None))
    except MemoryError:
        raise  # a fresh process may have enough
    except Exception as error:
        if not isinstance(error, DocseamError):
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return _pack_error(error)


def _pack_error(error: Exception) -> bytes:
    try:
        pickle.loads(answer := pickle.dumps((None, error)))
    except Exception:  # native libraries' errors often cannot travel
        return pickle.dumps((None, RuntimeError("".join(traceback.format_exception_only(error)))))
    return answer


def _allowed(pages: int, seconds_a_page: float) -> float:
    return min(_LONGEST, max(1, pages) * seconds_a_page)


def _arm(pages: int) -> None:
    """The parent keeps the time. This ends a child that hangs in native code after its parent has gone."""
    signal.alarm(int(_allowed(pages, _seconds_a_page)) + 30)
