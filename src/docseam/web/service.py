"""Everything that lives as long as the server."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends, Request

from docseam.mailroom.champion import Champion
from docseam.mailroom.decisions import Decisions
from docseam.mailroom.disk import REVIEW
from docseam.mailroom.groups import Groups
from docseam.mailroom.inbox import Inbox
from docseam.mailroom.intake import Intake
from docseam.mailroom.mailroom import Mailroom
from docseam.mailroom.reviewed import Reviewed
from docseam.mailroom.store import Store
from docseam.mailroom.trainer import Trainer
from docseam.mailroom.type_list import TypeList
from docseam.parts.options import PartOptions
from docseam.parts.staging import hidden_beside
from docseam.runtime.workers import Workers
from docseam.workspace.paths import REVIEWED, Workspace


class Service:
    def __init__(
        self,
        workspace: Workspace,
        ref: str | None,
        workers: int | None,
        password: str | None,
        options: PartOptions,
        inbox: Inbox | None = None,
    ) -> None:
        self.workspace, self.password, self.options = workspace, password, options
        self.workers = Workers(workers)
        # Behind the pages of a long scan, a thumbnail would wait for many seconds. These start on first use.
        self.painters = Workers(min(2, self.workers.count))
        # Enough files to keep the workers busy. The other requests wait without holding a thread.
        self.turns = CapacityLimiter(2 * self.workers.count)
        self.store = Store(workspace.root / REVIEW)  # first, since it makes the folder a workspace
        self.champion = Champion(ref, workspace, self.workers)
        self.reviewed = Reviewed(workspace.root / REVIEWED)
        self.decisions = Decisions(self.store, self.reviewed)
        self.types = TypeList(workspace, self.store, self.reviewed, self.champion)
        self.trainer = Trainer(workspace, ref, password)
        if self.champion.current():
            self.workers.fork()
        with ExitStack() as held:  # only now, so that no forked worker holds these locks
            # Uploads in progress lie here, so that the next start clears what a kill leaves.
            self.scratch = held.enter_context(hidden_beside(workspace.root.absolute() / REVIEW / "uploads"))
            self.intake = Intake(self.store, self.champion, self.types, self.workers, password, self.scratch)
            self.groups = Groups(self.store, self.intake, self.workers)
            self.mailroom = inbox and Mailroom(inbox, self.store, self.intake, self.champion)
            if inbox:
                held.enter_context(inbox.outbox)
            self._held = held.pop_all()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Work in the background meanwhile."""
        self.decisions.mend()
        self.intake.start()
        with self._held, self.workers, self.painters, self.mailroom.running() if self.mailroom else nullcontext():
            try:
                yield
            finally:
                self.intake.stop()
                self.trainer.stop()


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


def _scratch(service: Served) -> Iterator[Path]:
    """Removed once the response is sent."""
    with TemporaryDirectory(dir=service.scratch) as folder:
        yield Path(folder)


Scratch = Annotated[Path, Depends(_scratch)]
