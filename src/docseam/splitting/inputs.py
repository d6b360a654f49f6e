"""Lists the files to split, each with a place for its parts that no other has."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from docseam.splitting.result import folder_name


def list_inputs(paths: Sequence[Path], out: Path | None = None) -> Iterator[tuple[Path, Path]]:
    """Each file, and its folder relative to `out`. Folders are walked lazily and mirrored, skipping `out`."""
    skipped = out.resolve() if out else None
    if len(paths) == 1 and paths[0].is_dir():
        return _named(_children(paths[0], skipped), Path(), skipped)
    return _named(paths, Path(), skipped)


def _named(paths: Iterable[Path], under: Path, skipped: Path | None) -> Iterator[tuple[Path, Path]]:
    taken: set[str] = set()
    for path in paths:
        folder = path.is_dir()
        name = stem = (path.resolve().name or "files") if folder else folder_name(path)
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add(name.casefold())
        if folder:
            yield from _named(_children(path, skipped), under / name, skipped)
        else:
            yield path, under / name


def _children(folder: Path, skipped: Path | None) -> Iterator[Path]:
    from docseam.pages.opening import SUFFIXES

    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            if path.resolve() != skipped and not folder.resolve().is_relative_to(path.resolve()):
                yield path
        elif path.suffix.lower() in SUFFIXES:
            yield path
