"""The DVC side: which stages of `dvc.yaml` have work to do, and having them do it."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import networkx
from dvc.dvcfile import Lockfile
from dvc.exceptions import DvcException
from dvc.repo import Repo, lock_repo

from docseam.errors import CheckFailed, DocseamError, UsageError
from docseam.pipeline import data, listing, versioning
from docseam.registry import refs
from docseam.runtime.files import read_json, replacing
from docseam.workspace.paths import FAILURE, Workspace
from docseam.workspace.settings import Params

ERRORS = {error.exit_status: error for error in (UsageError, CheckFailed)}


class Graph:
    """Works as `dvc repro` does, but parses and writes DVC's files once, where that would for every stage."""

    def __init__(self, repo: Repo, workspace: Workspace, params: Params) -> None:
        self.workspace, self.params = workspace, params
        # Of the stages that are ready, the first in dvc.yaml goes first.
        order = {stage: position for position, stage in enumerate(repo.index.stages)}
        stages = networkx.lexicographical_topological_sort(repo.index.graph.reverse(), order.get)
        self.stages = {stage.name: stage for stage in stages if stage.relpath == "dvc.yaml"}
        self._unsaved: list[Any] = []

    def due(self, name: str) -> bool:
        return not self.source_absent(name) and (self.stages[name].changed() or self._unseen_change(name))

    def source_absent(self, name: str) -> bool:
        """Then the documents that DVC holds of it are used."""
        kind, _, source = name.partition("@")
        return kind == "ingest" and not Path(self.params.sources[source]).exists()

    def run(self, name: str) -> str:
        """Bring a stage up to date. Returns what there is to say if it did not have to run."""
        if self.source_absent(name):
            return "the source is not here, so its versioned documents are used"
        if name == "register":  # the versions name this commit, from which `dvc pull` gets their data
            self.save("Train and score models")
        stage = self.stages[name]
        FAILURE.unlink(missing_ok=True)
        try:
            if not stage.reproduce(force=self._unseen_change(name)):
                return "up to date"
        except DvcException as error:
            if not FAILURE.exists():
                raise DocseamError(f"the stage {name} failed: {error}") from None
            failure = read_json(FAILURE)
            message = f"stopped at {name}: {failure['message'].splitlines()[0]}"
            raise ERRORS.get(failure["status"], DocseamError)(message) from None
        self._unsaved.append(stage)
        return ""

    def save(self, message: str) -> None:
        """Write dvc.lock, and commit it with the ledger and the reports."""
        if self._unsaved:
            lock = self.workspace.root / "dvc.lock"
            with replacing(lock) as draft:  # DVC would write in place, and a kill or a full disk leave half of it
                if lock.exists():
                    shutil.copyfile(lock, draft)
                Lockfile(self._unsaved[0].repo, str(draft)).dump_stages(self._unsaved)
            self._unsaved = []
        versioning.commit(self.workspace, message)

    def _unseen_change(self, name: str) -> bool:
        """What DVC cannot see. A clone has no MLflow store yet, and the user may have switched to a server."""
        kind, _, source = name.partition("@")
        if kind == "ingest":
            return listing.differs(Path(self.params.sources[source]), data.INGESTED / source)
        if kind == "report":  # new runs need it, also when they got the old version numbers
            return any(stage.name == "register" for stage in self._unsaved)
        if kind not in ("register", "promote") or not data.REGISTERED.exists():
            return False
        versions = {version.number: version for version in refs.versions(self.workspace)}
        if kind == "register":
            there = {(number, version.tags.get("model_hash")) for number, version in versions.items()}
            return not there.issuperset(
                (number, refs.model_hash(data.MODELS / model / "final"))
                for model, number in read_json(data.REGISTERED).items()
            )
        judged = versions.get(read_json(data.PROMOTION)["version"]) if data.PROMOTION.exists() else None
        return not (judged and "decision" in judged.tags and any(version.champion for version in versions.values()))


@contextmanager
def opened(workspace: Workspace, params: Params) -> Iterator[Graph]:
    """Also makes the workspace the current folder, as it is for the stages."""
    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    os.environ["SHELL"] = "/bin/sh"  # DVC starts stages with it, and a service's account may have none
    try:
        with chdir(workspace.root), Repo(str(workspace.root)) as repo, lock_repo(repo):
            graph = Graph(repo, workspace, params)
            try:
                yield graph
            except BaseException:
                graph.save("Record a training run that stopped")
                raise
            graph.save("Record a training run")
    except DvcException as error:
        raise DocseamError(f"DVC cannot work in {workspace.root}: {error}") from None
