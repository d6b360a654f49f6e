"""Where things lie in a workspace, and how one is set up."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from docseam import defaults
from docseam.errors import DocseamError, UsageError
from docseam.files import replacing, write_text

if TYPE_CHECKING:
    from docseam.corpus.cache import Cache
    from docseam.pipeline.params import ParamsFile

PRIVATE = Path(".docseam")  # this machine's own: never versioned
FAILURE = PRIVATE / "failure.json"
IGNORED = ("/.docseam/", "/mlruns/", "/reports/data_docs/", "/reports/errors.html", "/out/", ".*.tmp")


class Workspace:
    def __init__(self, root: str | os.PathLike[str] = ".") -> None:
        self.root = Path(root).resolve()
        self.private = self.root / PRIVATE
        self.mlruns = self.root / "mlruns"
        self.reports = self.root / "reports"

    def params_file(self) -> "ParamsFile":
        from docseam.pipeline.params import ParamsFile

        return ParamsFile(self.root / "params.yaml")

    @property
    def cache(self) -> "Cache":
        from docseam.corpus.cache import Cache
        from docseam.locations import locate

        return Cache(locate(os.environ.get("DOCSEAM_CACHE") or self.private / "cache").absolute())

    def configured(self, sources: Sequence[Path], models: str | None, assignments: Sequence[str]) -> "ParamsFile":
        """The settings with a command's changes, checked but not yet saved."""
        file = self.params_file()
        if sources:
            file.values["sources"] = self._named(sources)
        if models:
            file.choose_models(models)
        file.assign(assignments)
        weights = file.checked().ocr.weights
        if weights and not (self.root / weights).exists():  # a saved model must find them from any folder
            file.values["ocr"]["weights"] = str(Path(weights).expanduser().resolve())
        elif weights:
            file.values["ocr"]["weights"] = str(self.root / weights)
        folders = [self.root / folder for folder in file.checked().sources.values()]
        if not folders:
            raise UsageError(f"{self.root} has no sources yet: name at least one folder to train on")
        for folder in folders:
            if not folder.is_dir():
                raise UsageError(f"the source {folder} is not a folder")
            if (self.root / "data").is_relative_to(folder.resolve()):
                raise UsageError(f"the workspace would write inside the source {folder}: choose another --workspace")
        return file

    def set_up(self, file: "ParamsFile") -> None:
        """Create what is missing, and point the workspace at this installation."""
        self._write("params.yaml", file.text())
        self._write("dvc.yaml", (defaults.FOLDER / "dvc.yaml").read_text(encoding="utf-8"))
        launch = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m docseam.pipeline.stages "$@"\n'
        self._write(PRIVATE / "stage", launch)
        (self.private / "stage").chmod(0o755)
        with replacing(self.private / "code") as link:
            link.symlink_to(defaults.FOLDER.parent)
        self.mlruns.mkdir(exist_ok=True)
        self._extend(".gitignore", IGNORED)
        self._extend(".dvcignore", ("__pycache__", ".*.tmp", "/.docseam/cache", "/.docseam/code/defaults", "/mlruns"))
        if not (self.root / ".dvc" / "config").exists():
            self._start_versioning()

    def git(self, *arguments: str, check: bool = True) -> str:
        try:
            done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        except FileNotFoundError:
            raise UsageError("training needs git: install it and run again") from None
        if check and done.returncode:
            raise DocseamError(f"git {arguments[0]} failed in {self.root}: {done.stderr.strip()}")
        return done.stdout.strip() if not done.returncode else ""

    def commit_settings(self) -> None:
        """Give the run a commit, with the last run's results. A repository of the user's own is left alone."""
        if self.git("config", "--local", "docseam.commit", check=False) != "true":
            return
        self.git("add", "params.yaml", "dvc.yaml", ".gitignore", ".dvcignore", ".dvc")
        if self.git("diff", "--cached", "--name-only"):
            known = self.git("config", "user.email", check=False)
            who = [] if known else ["-c", "user.name=docseam", "-c", "user.email=docseam@localhost"]
            self.git(*who, "commit", "--no-verify", "--no-gpg-sign", "-m", "Record the state before a training run")

    def _start_versioning(self) -> None:
        from dvc.repo import Repo

        if not (self.root / ".git").exists():
            self.git("init")
            self.git("config", "docseam.commit", "true")
        with Repo.init(str(self.root), force=True) as repo, repo.config.edit() as config:
            config["core"].update(analytics=False, check_update=False, autostage=True)

    def _named(self, sources: Sequence[Path]) -> dict[str, str]:
        named: dict[str, str] = {}
        for source in dict.fromkeys(source.resolve() for source in sources):
            name = re.sub(r"[^A-Za-z0-9]+", "_", source.name).strip("_") or "source"
            while name in named:
                name += "_2"
            named[name] = str(source.relative_to(self.root) if source.is_relative_to(self.root) else source)
        return named

    def _write(self, name: str | Path, text: str) -> None:
        path = self.root / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            write_text(path, text)

    def _extend(self, name: str, lines: Sequence[str]) -> None:
        path = self.root / name
        present = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        self._write(name, "".join(f"{line}\n" for line in [*present, *(new for new in lines if new not in present)]))
