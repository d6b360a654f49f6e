"""Everything that lives as long as the server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends, Request

from docseam.mailroom.champion import Champion
from docseam.mailroom.decisions import Decisions
from docseam.mailroom.intake import Intake
from docseam.mailroom.reviewed import Reviewed
from docseam.mailroom.store import Store
from docseam.runtime.workers import Workers
from docseam.workspace.paths import REVIEWED, Workspace


class Service:
    def __init__(self, workspace: Workspace, ref: str | None, workers: int | None, password: str | None) -> None:
        self.password = password
        self.workers = Workers(workers)
        # Behind the pages of a long scan, a thumbnail would wait for many seconds. These start on first use.
        self.painters = Workers(min(2, self.workers.count))
        # Enough files to keep the workers busy. The other requests wait without holding a thread.
        self.turns = CapacityLimiter(2 * self.workers.count)
        self.champion = Champion(ref, workspace, self.workers)
        self.store = Store(workspace.root / "review")
        self.decisions = Decisions(self.store, Reviewed(workspace.root / REVIEWED))
        self.intake = Intake(self.store, self.champion, self.workers, password)
        if self.champion.current():
            self.workers.fork()

    @contextmanager
    def running(self) -> Iterator[None]:
        self.decisions.mend()
        self.intake.start()
        with self.workers, self.painters:
            try:
                yield
            finally:
                self.intake.stop()


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def _scratch() -> Iterator[Path]:
    """Removed once the response is sent."""
    with TemporaryDirectory(prefix="docseam-") as folder:
        yield Path(folder)


Served = Annotated[Service, Depends(_service)]
Scratch = Annotated[Path, Depends(_scratch)]
