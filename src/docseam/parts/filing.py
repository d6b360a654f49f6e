"""Files parts by a name template, in folders that the parts of many inputs share."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from docseam.parts.naming import MANIFEST, alternatives, folded
from docseam.parts.publishing import Fill, Names
from docseam.parts.staging import RETIRED, hidden_beside, same_part, writing_to
from docseam.runtime.files import digest
from docseam.runtime.locations import create, download, is_remote, move, read_whole, remove, versions_of

NUMBERED = 20  # after so many parts of one name, counting on would take ever longer, so a hash tells them apart
FILLED_SECONDS = 2.0  # on a disk a claim is empty at first, and stays so if its maker is killed


@dataclass(frozen=True)
class Filing:
    folder: Path  # the output folder
    owner: str  # stands for the input and its content
    overwrite: bool
    earlier: Mapping[str, str]  # the path and version of each part that an earlier run wrote for the same input
    attic: Path

    def publish(self, fill: Fill, names: Names, scratch: Path) -> list[Path]:
        """Have all parts written, then put each in its place, whole. Return their paths."""
        near = scratch if is_remote(self.folder) else self.folder
        with writing_to(self.folder), hidden_beside(near / self.owner) as stage:
            fill(stage)
            # A part that someone has edited or replaced is theirs now.
            present = versions_of(self.folder, self.earlier)
            stale = {path for path, version in present.items() if version == self.earlier[path]}
            return self._place_all(stage, names, stale)

    def _place_all(self, stage: Path, names: Names, stale: set[str]) -> list[Path]:
        paths = []
        for number, (name, wanted) in enumerate(names.items(), 1):
            offers = self._offers(wanted, claimant := f"{self.owner} {number}")
            path = next(offer for offer in offers if self._place(stage / name, offer, claimant, stale))
            paths.append(self.folder / path)
        for path in stale:
            self._retire(path, stage)
        return paths

    def _offers(self, wanted: str, claimant: str) -> Iterator[str]:
        yield from islice(alternatives(wanted), NUMBERED)
        yield from alternatives(f"{wanted.removesuffix('.pdf')}_{digest(claimant)[:8]}.pdf")

    def _place(self, part: Path, path: str, claimant: str, stale: set[str]) -> bool:
        """Return whether the part is now at this path."""
        if not self._claim(path, claimant):
            return False
        if versions_of(self.folder, [path]):
            if same_part(self._at_hand(path, part.parent), part):  # as after a run that was killed
                stale.discard(path)
                return True
            if path not in stale:
                return False
            stale.remove(path)
            self._retire(path, part.parent)
        move(part, self.folder / path)
        return True

    def _claim(self, path: str, claimant: str) -> bool:
        """A name belongs to one part for good: among runs that work at once, and after the part is taken away."""
        claim = self.folder / MANIFEST / f"{digest(folded(path))[:32]}.name"
        with suppress(FileExistsError):
            create(claim, claimant.encode())
        until = time.monotonic() + FILLED_SECONDS
        while not (holder := read_whole(claim)) and time.monotonic() < until:
            time.sleep(0.01)
        return holder == claimant.encode()

    def _retire(self, path: str, stage: Path) -> None:
        if not self.overwrite:
            move(self._at_hand(path, stage), self.attic / f"{path}{RETIRED}")
        remove(self.folder / path)

    def _at_hand(self, path: str, stage: Path) -> Path:
        return download(self.folder / path, stage / "fetched") if is_remote(self.folder) else self.folder / path
