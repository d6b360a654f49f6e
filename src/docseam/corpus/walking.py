"""Finds the files of a source."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from docseam.corpus.naming import folded
from docseam.runtime.files import is_litter


def files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield all but the litter below a folder, through links too. A folder that cannot be entered counts as a file."""
    above = (*above, folder.resolve())
    for path in sorted(folder.iterdir()):
        if is_litter(path.name):
            continue
        is_open = os.access(path, os.R_OK | os.X_OK) and path.is_dir()
        if is_open and not any(outer.is_relative_to(path.resolve()) for outer in above):
            yield from files_in(path, above)
        else:
            yield path


def is_file(path: Path) -> bool:
    """Return whether there is such a file. `Path.is_file` raises for a name that is too long, or a closed folder."""
    return os.access(path, os.F_OK) and path.is_file()


def finder(folder: Path) -> Callable[[str], Path]:
    """Return a function from a typed file name to its file, whose case may differ and whose suffix may be left out."""

    @cache
    def on_disk() -> dict[str, list[Path]]:
        paths = defaultdict(list)
        for path in files_in(folder):
            name = path.relative_to(folder)
            for spelling in {name, name.with_suffix("")}:
                paths[folded(spelling.as_posix())].append(path)
        return paths

    @cache
    def find(typed: str) -> Path:
        name = Path(typed.replace("\\", "/"))
        same = [] if is_file(folder / name) else on_disk().get(folded(name.as_posix()), [])
        return same[0] if len(same) == 1 else folder / name

    return find
