"""A process that imports the stages' libraries once, ahead of their turn, and forks each stage that DVC asks for.

Those imports would otherwise be a quarter of a retraining, with a core idle beside them.
"""

import atexit
import json
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from docseam.pipeline.environment import environment
from docseam.pipeline.running import module_of, run_stage

ADDRESS = "DOCSEAM_STARTER"  # names an abstract socket, which leaves no file behind
PEER = struct.Struct("iII")  # its process, user and group


@contextmanager
def starter_for(stages: Iterable[str]) -> Iterator[None]:
    """Have a starter for the length of the block, if that is safe: only Linux's libraries bear a fork."""
    if sys.platform != "linux":
        yield
        return
    address, names = f"docseam-{os.urandom(8).hex()}", dict.fromkeys(stage.partition("@")[0] for stage in stages)
    with socket.create_server(f"\0{address}", family=socket.AF_UNIX) as listener:
        command = [sys.executable, "-P", "-m", __name__, str(listener.fileno()), *names]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
    with process, environment(**{ADDRESS: address}):
        try:
            yield
        finally:
            process.kill()


def handed_over(words: list[str]) -> int | None:
    """Return the exit status of a stage that the starter ran, or None if there is no starter."""
    with socket.socket(socket.AF_UNIX) as asker:
        if ADDRESS not in os.environ or asker.connect_ex(f"\0{os.environ[ADDRESS]}"):
            return None
        with suppress(ConnectionError), asker.makefile("rb") as answer:
            asker.sendall(json.dumps(words).encode() + b"\n")
            return int(answer.read() or 1)  # the answer ends when the stage's process does
    return 1


def _forked(listener: socket.socket, names: list[str]) -> socket.socket:
    """Returns only in a stage's process, with the connection that asked for it. Between stages, it imports."""
    stage = 0
    while True:
        ready = select.select([sys.stdin, listener], [], [], 0 if names else None)[0]
        if sys.stdin in ready:  # the run is gone
            os._exit(0)
        if not ready:
            with suppress(Exception):  # the stage meets the same error, and tells of it
                module_of(names.pop(0))
            continue
        asker = listener.accept()[0]
        if PEER.unpack(asker.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, PEER.size))[1] == os.geteuid():
            if stage:
                os.waitpid(stage, 0)
            if not (stage := os.fork()):
                listener.close()
                return asker
        asker.close()


def _run_for(asker: socket.socket) -> None:
    def end_with_asker() -> None:
        with suppress(ConnectionError):
            asker.recv(1)
        os._exit(1)

    with asker.makefile("rb") as question:
        words = json.loads(question.readline())
    threading.Thread(target=end_with_asker, daemon=True).start()
    asker.sendall(b"%d" % run_stage(*words))


def _leave() -> None:
    """Python would take over a second to dismantle all these libraries."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


if __name__ == "__main__":
    atexit.register(_leave)  # before the libraries' own, so that it runs after them
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    import docseam.pipeline.mishaps
    import docseam.workspace.settings  # noqa: F401 - every stage needs these two

    _run_for(_forked(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:]))
