"""Where things lie in a workspace, and the settings that a command gives it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from docseam.errors import UsageError

if TYPE_CHECKING:
    from docseam.corpus.cache import Cache
    from docseam.pipeline.params import ParamsFile

PRIVATE = Path(".docseam")  # this machine's own: never versioned
LAUNCHER = PRIVATE / "stage"
FAILURE = PRIVATE / "failure.json"
INGESTED = Path("data/ingested")
REVIEWED = Path("data/reviewed")  # the source that `docseam serve` writes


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

    @contextmanager
    def scratch(self) -> Iterator[tuple[Path, "Cache"]]:
        """A temporary folder and a page cache. Outside a workspace, nothing of the documents is kept."""
        from tempfile import TemporaryDirectory

        from docseam.corpus.cache import Cache

        with TemporaryDirectory(prefix="docseam-") as folder:
            yield Path(folder), self.cache if self.private.exists() else Cache(Path(folder, "cache"))

    def configured(self, sources: Sequence[Path], models: str | None, assignments: Sequence[str]) -> "ParamsFile":
        """The settings with a command's changes, checked but not yet saved."""
        file = self.params_file()
        for source in sources:
            if not source.is_dir():
                raise UsageError(f"the source {source} is not a folder")
        if sources:
            file.values["sources"] = self._named(sources)
        if models:
            file.choose_models(models)
        file.assign(assignments)
        params = file.checked()
        if weights := params.ocr.weights:  # a saved model must find them from any folder
            inside = self.root / weights
            file.values["ocr"]["weights"] = str(inside if inside.exists() else Path(weights).expanduser().resolve())
        if (complete := self._with_reviewed(params.sources)) != params.sources:
            file.values["sources"] = complete
        self._check_sources(complete)
        return file

    def _named(self, sources: Sequence[Path]) -> dict[str, str]:
        named: dict[str, str] = {}
        for source in dict.fromkeys(source.resolve() for source in sources):
            name = re.sub(r"[^A-Za-z0-9]+", "_", source.name).strip("_") or "source"
            while name in named or name == REVIEWED.name:
                name += "_2"
            named[name] = str(source.relative_to(self.root) if source.is_relative_to(self.root) else source)
        return named

    def _with_reviewed(self, sources: dict[str, str]) -> dict[str, str]:
        """Reviewed bundles come first, so that a correction wins a tie with the archive's label."""
        others = {name: folder for name, folder in sources.items() if Path(folder) != REVIEWED}
        if (self.root / REVIEWED / "labels.csv").exists() or self._only_versioned(REVIEWED.name, str(REVIEWED)):
            return {REVIEWED.name: str(REVIEWED)} | others
        return others

    def _check_sources(self, sources: dict[str, str]) -> None:
        if not sources:
            raise UsageError(f"{self.root} has no sources yet: name at least one folder to train on")
        for name, place in sources.items():
            folder = self.root / place
            if not folder.is_dir() and not self._only_versioned(name, place):
                raise UsageError(f"the source {folder} is not a folder: name the sources again, or run `dvc pull`")
            if (self.root / INGESTED).is_relative_to(folder.resolve()):
                raise UsageError(f"the workspace would write inside the source {folder}: choose another --workspace")

    def _only_versioned(self, name: str, place: str) -> bool:
        """As in a clone: the source is elsewhere, but its documents are here."""
        return not (self.root / place).exists() and (self.root / INGESTED / name / "documents.parquet").exists()
