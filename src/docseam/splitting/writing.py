"""Has the workers write a result's parts, to a folder or a URL."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from docseam.parts.part import Part, write_parts
from docseam.parts.staging import (
    LITTER,
    PART_NAME,
    RETIRED,
    check_replaceable,
    drafting,
    same_part,
    staged,
    writing_to,
)
from docseam.runtime.locations import download, is_remote, remove, upload, versions_in
from docseam.runtime.workers import BYTES_A_PAGE, Workers
from docseam.splitting.opening import OpenInput
from docseam.splitting.result import Result

PAGES_A_WRITER = 100  # fewer do not repay opening the source again


@dataclass(frozen=True)
class Target:
    folder: Path
    overwrite: bool = False
    earlier: frozenset[str] = frozenset()  # the versions of the parts that an earlier run wrote for the same input
    attic: Path | None = None  # where those may go without `overwrite`

    def attic_for(self, present: dict[str, str]) -> Path | None:
        ours = all(version in self.earlier for name, version in present.items() if name not in LITTER)
        return self.attic if ours and not self.overwrite else None


def write(workers: Workers, source: OpenInput, result: Result, target: Target, spread: int | None = None) -> list[str]:
    """Returns the warnings."""
    allowance = 1 + source.pages // PAGES_A_WRITER + source.stamp[1] // BYTES_A_PAGE
    if is_remote(target.folder):
        return workers.submit(_send, source, result, target, workers.scratch, pages=allowance).result()
    parts = result.parts()
    writers = max(1, min(workers.count, spread or workers.count, len(parts), source.pages // PAGES_A_WRITER))
    with writing_to(target.folder):
        attic = target.attic_for(versions_in(target.folder)) if target.earlier else None
    with staged(target.folder, target.overwrite, None if is_remote(source.path) else source.path, attic) as stage:
        writing = [
            workers.submit(_write, source, parts[first::writers], stage, pages=allowance) for first in range(writers)
        ]
        for future in writing:
            future.exception()  # none may still be writing when a failure removes the folder
        warnings = {warning for future in writing for warning in future.result()}
        result.check_unchanged()
    return sorted(warnings)


def _write(source: OpenInput, parts: Sequence[Part], stage: Path) -> list[str]:
    with drafting(stage) as own:
        return write_parts(source.at_hand(), parts, own)


def _send(source: OpenInput, result: Result, target: Target, scratch: Path) -> list[str]:
    """An object store cannot rename a folder. All parts are made before the first is sent; a rerun sends the rest."""
    with writing_to(scratch):
        scratch.mkdir(0o700, parents=True, exist_ok=True)
    with writing_to(target.folder), TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as own:
        fresh, old = Path(own, "fresh"), Path(own, "old")
        fresh.mkdir()
        old.mkdir()
        warnings = write_parts(source.at_hand(), result.parts(), fresh)
        result.check_unchanged()
        present = {name: version for name, version in versions_in(target.folder).items() if name not in LITTER}
        for name in filter(PART_NAME.fullmatch, list(present)):
            download(target.folder / name, old / name)
            if (fresh / name).exists() and same_part(old / name, fresh / name):
                (fresh / name).unlink()
                del present[name]
        others = [old / name for name in present]
        attic = target.attic_for(present)
        check_replaceable(target.folder, others, target.overwrite or attic is not None)
        if attic:
            upload(others, attic, RETIRED)
        for path in others:
            remove(target.folder / path.name)
        upload(sorted(fresh.iterdir()), target.folder)
    return warnings
