"""The DVC side: which stages of `dvc.yaml` have work to do, and having them do it."""

import logging
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import chdir, contextmanager, suppress
from itertools import dropwhile
from pathlib import Path
from typing import TypeVar

import psutil
from dvc.exceptions import DvcException
from dvc.repo import Repo

from docseam.errors import CheckFailed, DocseamError, UsageError
from docseam.pipeline import data, listing, versioning
from docseam.pipeline.environment import environment
from docseam.pipeline.mishaps import whole_lock
from docseam.registry import refs
from docseam.runtime.files import read_json
from docseam.workspace import experiment
from docseam.workspace.paths import FAILURE, Workspace
from docseam.workspace.settings import Params

T = TypeVar("T")
ERRORS = {error.exit_status: error for error in (UsageError, CheckFailed)}


class Graph:
    """Does what `dvc status` and `dvc repro --single-item STAGE` do, in the workspace that is the current folder."""

    def __init__(self, workspace: Workspace, params: Params) -> None:
        self.workspace, self.params = workspace, params
        self.stages = _with_dvc(lambda repo: [stage.addressing for stage in repo.stage.collect("dvc.yaml")])
        changed = _with_dvc(lambda repo: repo.status(["dvc.yaml"]))
        self._ran: set[str] = set()
        # From the first stage that is out of date, each may be.
        self.due = list(
            dropwhile(
                lambda name: self.source_absent(name) or not (name in changed or self._unseen_change(name)), self.stages
            )
        )

    def source_absent(self, name: str) -> bool:
        """Return whether this stage's source is not here, so that the documents that DVC holds of it are used."""
        kind, _, source = name.partition("@")
        return kind == "ingest" and not Path(self.params.sources[source]).exists()

    def run(self, name: str) -> str:
        """Bring a stage up to date, and return what there is to say if it did not have to run."""
        if self.source_absent(name):
            return "the source is not here, so its versioned documents are used"
        if name not in self.due:
            return "up to date"
        if name == "register":  # the versions name this commit, from which `dvc pull` gets their data
            versioning.commit(self.workspace, "Train and score models")
        FAILURE.unlink(missing_ok=True)
        force = self._unseen_change(name)

        def reproduce(repo: Repo) -> bool:
            with whole_lock(self.workspace):
                return bool(repo.reproduce(name, single_item=True, force=force))

        try:
            if not _with_dvc(reproduce):
                return "up to date"
        except DvcException as error:
            if not FAILURE.exists():
                raise DocseamError(f"the stage {name} failed: {error.__cause__ or error}") from error
            failure = read_json(FAILURE)
            message = f"stopped at {name}: {failure['message'].splitlines()[0]}"
            raise ERRORS.get(failure["status"], DocseamError)(message) from None
        self._ran.add(name)
        return ""

    def _unseen_change(self, name: str) -> bool:
        """What DVC cannot see. A clone has no MLflow store yet, and the user may have switched to a server."""
        kind, _, source = name.partition("@")
        if kind == "ingest":
            return listing.differs(Path(self.params.sources[source]), data.INGESTED / source)
        if kind == "report":  # new runs need it, also when they got the old version numbers
            return "register" in self._ran
        if kind == "register" and data.REGISTERED.exists():
            registered = read_json(data.REGISTERED)
            folders = {model: data.MODELS / model / "final" for model in registered}
            return refs.needs_registering(self.workspace, folders, registered)
        if kind == "promote" and data.PROMOTION.exists():
            return refs.needs_judging(self.workspace, read_json(data.PROMOTION))
        return False


@contextmanager
def opened(workspace: Workspace, params: Params) -> Iterator[Graph]:
    """Yield the workspace's graph, with the workspace as the current folder, and commit what was done with it."""
    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    # A service's account may have no shell. bash hands its process to the stage, which so ends when this one does.
    shell = shutil.which("bash") or "/bin/sh"
    try:
        # Another project's stage may be running this command, and have named its own root.
        with chdir(workspace.root), environment(SHELL=shell, **{experiment.ROOT: str(workspace.root)}):
            yield Graph(workspace, params)
    except BaseException as error:
        with suppress(DocseamError):  # the first error is the one to tell
            versioning.commit(workspace, "Record a training run that stopped")
        if isinstance(error, DvcException):
            raise DocseamError(f"DVC cannot work in {workspace.root}: {error}") from error
        raise
    versioning.commit(workspace, "Record a training run")


def _with_dvc[T](work: Callable[[Repo], T]) -> T:
    """In a thread: in the main one DVC ignores Ctrl-C during a stage, and otherwise stops halfway through a write."""

    def in_repo() -> T:
        with Repo() as repo:
            return work(repo)

    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(in_repo)
        try:
            return outcome.result()
        finally:
            while not outcome.done():  # this run was interrupted
                _stop_stages()
                wait([outcome], 0.1)


def _stop_stages() -> None:
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if "docseam.pipeline.stages" in child.cmdline():
                child.terminate()
