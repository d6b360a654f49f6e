"""Publishes an input's parts as a folder of their own, on a disk or at a URL."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from docseam.parts.naming import alternatives, folded
from docseam.parts.staging import LITTER, PART_NAME, RETIRED, check_replaceable, same_part, staged, writing_to
from docseam.runtime.locations import download, is_remote, remove, upload, versions_in

Fill = Callable[[Path], None]  # writes the parts into a local folder, under their default names
Names = Mapping[str, str]  # from each part's default name to the path that it should get


@dataclass(frozen=True)
class PartsFolder:
    folder: Path
    overwrite: bool = False
    earlier: frozenset[str] = frozenset()  # the versions of the parts that an earlier run wrote for the same input
    attic: Path | None = None  # where replaced parts go that may not be deleted
    original: Path | None = None  # the input, if it lies on a disk

    def publish(self, fill: Fill, names: Names, scratch: Path) -> list[Path]:
        """Have the parts written, make them appear, and return their paths."""
        if is_remote(self.folder):
            self._send(fill, scratch)
            return [self.folder / name for name in names]
        with staged(self.folder, self.overwrite, self.original, self._attic_now) as stage:
            fill(stage)
            return [self.folder / name for name in _renamed(stage, names)]

    def _attic_now(self) -> Path | None:
        return self._attic_for(self._present())

    def _attic_for(self, present: Mapping[str, str]) -> Path | None:
        """Only `overwrite` deletes, and only the same input's parts. Either one alone lets parts be moved aside."""
        same_input = self.earlier.issuperset(present.values())
        return self.attic if present and same_input != self.overwrite else None

    def _present(self) -> dict[str, str]:
        return {name: version for name, version in versions_in(self.folder).items() if name not in LITTER}

    def _send(self, fill: Fill, scratch: Path) -> None:
        """An object store cannot rename a folder. All parts are made before any is sent; a rerun sends the rest."""
        with writing_to(self.folder), TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as own:
            fresh, old = Path(own, "fresh"), Path(own, "old")
            fresh.mkdir()
            old.mkdir()
            fill(fresh)
            present = self._present()
            for name in filter(PART_NAME.fullmatch, list(present)):
                download(self.folder / name, old / name)
                if (fresh / name).exists() and same_part(old / name, fresh / name):
                    (fresh / name).unlink()
                    del present[name]
            others, attic = [old / name for name in present], self._attic_for(present)
            check_replaceable(self.folder, others, self.overwrite or attic is not None)
            if attic:
                upload(others, attic, RETIRED)
            for path in others:
                remove(self.folder / path.name)
            upload(sorted(fresh.iterdir()), self.folder)


def _renamed(stage: Path, names: Names) -> list[str]:
    """Give each staged part its path, with a number where two want the same."""
    if all(name == wanted for name, wanted in names.items()):
        return list(names)
    for name in names:  # or one part's new name could be another's old one
        (stage / name).rename(stage / f".{name}")
    offers = {folded(wanted): alternatives(wanted) for wanted in reversed(list(names.values()))}
    taken: dict[str, str] = {}
    for name, wanted in names.items():
        path = next(offer for offer in offers[folded(wanted)] if folded(offer) not in taken)
        taken[folded(path)] = path
        (stage / path).parent.mkdir(parents=True, exist_ok=True)
        (stage / f".{name}").rename(stage / path)
    return list(taken.values())
