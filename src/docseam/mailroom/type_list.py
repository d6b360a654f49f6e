"""The workspace's types: how many examples each has, and what they were called before."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import yaml

from docseam.corpus.naming import folded
from docseam.corpus.tables import read_rows
from docseam.errors import CheckFailed, UsageError, require_extra
from docseam.mailroom.champion import Champion
from docseam.mailroom.reviewed import Reviewed
from docseam.mailroom.store import UNKNOWN, Missing, Store
from docseam.mailroom.stored import retyped
from docseam.runtime.files import write_text
from docseam.workspace.paths import INGESTED, REVIEWED, Workspace

T = TypeVar("T")
MANIFESTS = "data/partitions/*/manifest.csv"


@dataclass(frozen=True)
class Counted:
    name: str
    examples: int
    learnt: bool


class TypeList:
    def __init__(self, workspace: Workspace, store: Store, reviewed: Reviewed, champion: Champion) -> None:
        self._workspace, self._store, self._reviewed, self._champion = workspace, store, reviewed, champion
        self._count_reviewed: Callable[[Path], Counter[str]] = lambda _: reviewed.examples()

    def former(self) -> dict[str, str]:
        """Return the present name for each folded former one, from the setting `rename`."""
        return _if_changed(_renames_in, self._workspace.params) or {}

    def names(self) -> list[str]:
        """Return the types that a person may choose from: the model's, and those made in review."""
        with self._store.reading() as records:
            return sorted({*records.types(), *self._learnt()} - {UNKNOWN}, key=str.casefold)

    def listed(self) -> list[Counted]:
        """Return every type, with its examples in the labels of this page and in the sources last trained on."""
        former, learnt = self.former(), set(map(folded, self._learnt()))
        counts = self._archived() + (_if_changed(self._count_reviewed, self._reviewed.labels) or Counter())
        spelling, examples = dict[str, str](), Counter[str]()
        for label in dict.fromkeys([*self.names(), *counts]):
            name = former.get(folded(label), label)
            examples[spelling.setdefault(folded(name), name)] += counts[label]
        keys = sorted(spelling.keys() - {"", UNKNOWN})
        return [Counted(spelling[key], examples[spelling[key]], key in learnt) for key in keys]

    def rename(self, old: str, new: str) -> None:
        """Rename a type in every bundle and label. Under a name that is in use, the two become one."""
        former = self.former()
        if folded(old) not in {folded(kind.name) for kind in self.listed()}:
            raise Missing(f"there is no type {old}: it may have been renamed")
        if new == UNKNOWN:
            raise UsageError(f"{UNKNOWN} stands for documents without a type: choose another name")
        if folded(present := former.get(folded(new), old)) != folded(old):
            raise UsageError(f"{new} is a former name of {present}: choose another, or edit `rename` in params.yaml")
        beyond = {folded(former.get(folded(name), name)) for name in (*self._learnt(), *self._archived())}
        with self._store.changing() as records:
            for bundle in records.opened():
                columns = retyped(vars(bundle), {folded(old): new})
                if columns != retyped(vars(bundle), {}):
                    records.update(bundle.id, **columns)
            # Other sources are never edited, and the next comparison must know what became of the model's type.
            settings = self._settings_with(old, new) if folded(old) in beyond or folded(new) in former else None
            self._reviewed.rename(old, new)
            if settings:
                write_text(self._workspace.params, settings)

    def _learnt(self) -> list[str]:
        former, loaded = self.former(), self._champion.current()
        return [former.get(folded(name), name) for name in loaded.splitter.model.card.types] if loaded else []

    def _archived(self) -> Counter[str]:
        manifests = self._workspace.root.glob(MANIFESTS)
        return sum((_if_changed(_archived_in, path) or Counter() for path in manifests), Counter())

    def _settings_with(self, old: str, new: str) -> str:
        require_extra("train", "ruamel")
        from docseam.workspace.settings import ParamsFile  # the plain install lacks what keeps the file's comments

        file = ParamsFile(self._workspace.params)
        earlier = {key: name for key, name in file.checked().rename.items() if folded(key) != folded(old)}
        # A new name is not renamed again, so the names before the old one must lead to the new one too.
        renames = {key: new if folded(name) == folded(old) else name for key, name in earlier.items()} | {old: new}
        file.values["rename"] = {key: name for key, name in renames.items() if key != name}
        return file.text()


def _if_changed[T](read: Callable[[Path], T], path: Path) -> T | None:
    """The page asks every few seconds. A file that is absent or spoilt counts for nothing here: training names it."""
    with suppress(OSError, CheckFailed, yaml.YAMLError):
        state = path.stat()
        found: T = _remembered(read, path, (state.st_ino, state.st_mtime_ns, state.st_size))
        return found
    return None


@lru_cache(16)
def _remembered(read: Callable[[Path], Any], path: Path, _: object) -> Any:
    return read(path)


def _renames_in(params: Path) -> dict[str, str]:
    values = yaml.load(params.read_bytes(), yaml.BaseLoader)  # which leaves a name such as 1099 as text
    renames = values.get("rename") if isinstance(values, dict) else None
    names = {folded(old): str(new) for old, new in renames.items()} if isinstance(renames, dict) else {}
    # A name that is also another's new name is in use, and not a former one.
    in_use = {folded(new) for old, new in names.items() if folded(new) != old}
    return {old: new for old, new in names.items() if old not in in_use}


def _archived_in(manifest: Path) -> Counter[str]:
    reviewed = f"{INGESTED.as_posix()}/{REVIEWED.name}/"
    return Counter(row["type"] for _, row in read_rows(manifest, ("path", "type")) if reviewed not in row["path"])
