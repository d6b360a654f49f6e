"""Which files of a workspace are docseam's own. It deletes, overwrites and commits no others.

A file is its own if it has trained in the folder before, and the file has a place and a name that it uses. Names are
the evidence because they also hold after a clone, a `dvc pull` and a run that was killed before it recorded anything.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from docseam.errors import UsageError
from docseam.models.model import FAMILY_OF
from docseam.runtime.files import is_litter, legible
from docseam.workspace import graph_file
from docseam.workspace.finding import RECORD
from docseam.workspace.paths import LAUNCHER, LEDGER, PRIVATE, Workspace

NAMED = 10  # the most files that a refusal lists
_MODEL = "|".join(FAMILY_OF)
# The folders that training empties, with the names that it gives to the files in them.
FOLDERS = {
    "data/ingested": r"[\w-]+/([0-9a-f]{20}\.pdf|documents\.parquet|listing\.txt|unreadable\.json|\..*)",
    "data/read": r"pages\.parquet|unreadable\.json",
    "data/partitions": r"(train|validation|test)/manifest\.csv",
    "data/vectors": r"vocabulary\.json|tfidf\.npz",
    "data/models": rf"({_MODEL})/((history|other_seeds)\.json|(selection|final)/\w+\.(json|safetensors|onnx))",
    "reports/plots": rf"(accuracy|confusion|(calibration|loss)/({_MODEL}|no_network))\.json",
    **{f"reports/data_docs/{site}": r".*\.html|static/.*" for site in ("documents", "pages", "gates")},
}
SHARED_PARENTS = (Path("data/ingested"), Path("data/models"))  # only their subfolders are ever deleted
SECTIONS = Path("reports/sections")
STUDIES = ("forecast", "counting")  # `docseam forecast` writes a section and a result for each
OTHER_FILES = (RECORD, SECTIONS / "drift.json", *(SECTIONS / f"{name}.json" for name in STUDIES))


def refuse(root: Path, paths: Iterable[Path]) -> None:
    """Raise UsageError naming these files, if there are any."""
    if names := sorted({legible(path) for path in paths}):
        listed = ", ".join(names[:NAMED]) + (f" and {len(names) - NAMED} more" if len(names) > NAMED else "")
        raise UsageError(
            f"docseam needs the place of files in {root} that it did not make: {listed}. "
            "Nothing was changed: move them, or choose another --workspace"
        )


class Ownership:
    """What is docseam's in a workspace at this moment. Paths are relative to the workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.root
        self.trained = (self.root / LAUNCHER).exists() or any(map(self._names_launcher, ("dvc.yaml", "dvc.lock")))

    def require_room(self, sources: Mapping[str, str]) -> None:
        """Raise UsageError if training would delete or overwrite anything that is not docseam's."""
        for source in sources.values():
            folder = (self.root / source).resolve()
            for place in (PRIVATE, *_places()):
                if folder.is_relative_to(written := (self.root / place).resolve()):
                    raise UsageError(f"the source {folder} lies in {place}, which training replaces: move the source")
                if written.is_relative_to(folder):
                    raise UsageError(
                        f"the workspace would write inside the source {folder}: choose another --workspace"
                    )
        if self._names_launcher("dvc.yaml") and not graph_file.is_unedited(self._text("dvc.yaml")):
            raise UsageError(
                f"{self.root / 'dvc.yaml'} was edited, and training would write it anew: "
                "move your own stages to a dvc.yaml in a subfolder, and delete this one"
            )
        refuse(self.root, self._in_the_way())

    def owns(self, path: Path) -> bool:
        """Return whether docseam made this file, or would have if it is gone."""
        if path == LEDGER:  # it may come from a backup, ahead of the first run
            return self._text(path, 100).startswith("id,partition,")
        if not self.trained:
            return False
        if path.as_posix() in ("params.yaml", "dvc.yaml", "dvc.lock") or path in OTHER_FILES:
            return True
        if path.stem in STUDIES and path in study_files(path.stem):
            return (self.root / SECTIONS / f"{path.stem}.json").exists()
        for folder, names in FOLDERS.items():
            if path.is_relative_to(folder):
                return bool(re.fullmatch(names, path.relative_to(folder).as_posix()))
        return path in self._outputs

    def foreign(self, places: Sequence[Path]) -> Iterator[Path]:
        """Yield the files at or below these places that are not docseam's."""
        for place in places:
            yield from (path for path in self._files(place) if not _disposable(path) and not self.owns(path))

    @cached_property
    def _outputs(self) -> dict[Path, bool]:
        """Of the graph that last ran: a place that only this version uses may hold a file of the user's."""
        return graph_file.outputs(self._text("dvc.yaml") if self._names_launcher("dvc.yaml") else graph_file.shipped())

    def _in_the_way(self) -> Iterator[Path]:
        places = _places()
        yield from self.foreign(places)
        # The report shows every section that it finds.
        yield from self.foreign([path.relative_to(self.root) for path in (self.root / SECTIONS).glob("*.json")])
        for path in {path for place in places for path in (place, *place.parents[:-1])}:
            if path not in places and os.path.lexists(self.root / path) and not (self.root / path).is_dir():
                yield path
            if (self.root / f"{path}.dvc").exists():  # DVC lets a path have one owner
                yield Path(f"{path}.dvc")
        if not self._names_launcher("dvc.yaml"):
            yield from self._files(Path("dvc.yaml"))
            if not self.trained:
                yield from self._files(Path("dvc.lock"))
                if not (self.root / "mlruns/artifacts").is_dir():  # or it is a store from a backup
                    yield from self._files(Path("mlruns/mlflow.db"))

    def _files(self, place: Path) -> Iterator[Path]:
        """A link counts as a file, and is not followed."""
        if (self.root / place).is_dir() and not (self.root / place).is_symlink():
            for entry in (self.root / place).iterdir():
                yield from self._files(place / entry.name)
        elif os.path.lexists(self.root / place):
            yield place

    def _names_launcher(self, name: str) -> bool:
        return LAUNCHER.as_posix() in self._text(name)

    def _text(self, path: Path | str, most: int = -1) -> str:
        if not (self.root / path).is_file():
            return ""
        with (self.root / path).open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(most)


def study_files(name: str) -> list[Path]:
    """Return where a study keeps its result and its figure."""
    return [Path(f"reports/{name}.json"), Path(f"reports/{name}.svg")]


def _places() -> list[Path]:
    """Everything that training deletes or overwrites."""
    outputs = (path for path in graph_file.outputs(graph_file.shipped()) if not path.is_relative_to(PRIVATE))
    return list(dict.fromkeys([*outputs, *map(Path, FOLDERS), *OTHER_FILES]))


def _disposable(path: Path) -> bool:
    """Litter and docseam's drafts. Other hidden files may matter to someone, so they must be out of harm's way."""
    if not path.name.startswith(".") or path.parent in SHARED_PARENTS:
        return is_litter(path.name)
    return bool(re.fullmatch(r"\.DS_Store|\._.*|\.[\w-]{22,}\.tmp", path.name))
