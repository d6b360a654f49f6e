"""What DVC cannot tell about a source.

It does not look inside linked folders, hashes a source only after the stage, when more may have arrived, and fails on
some files.
"""

import json
import os
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from docseam.corpus.labels import Labelled
from docseam.corpus.sources import list_source
from docseam.corpus.walking import files_in, is_file
from docseam.errors import DocseamError
from docseam.pipeline.data import UNREADABLE, say
from docseam.runtime.files import digest, legible, read_json
from docseam.workspace.paths import LAUNCHER

FILE = "listing.txt"


def listing(source: Path, items: Sequence[Labelled]) -> str:
    """Return a digest of a source's labels and files, and of the library that draws their pages."""
    inside, hashed = source.resolve(), not _unhashable_file(source)

    def state(path: Path) -> tuple[int, int] | None:
        if not is_file(path):
            return None
        # A copy of the source has other times, so they count only where DVC does not see the content.
        seen = hashed and path.parent.resolve().is_relative_to(inside)
        return path.stat().st_size, 0 if seen else path.stat().st_mtime_ns

    return digest(version("pymupdf"), *((item, state(item.path)) for item in items), *files_in(source))


def differs(source: Path, ingested: Path) -> bool:
    """Return whether ingesting the source again could give other documents than those in `ingested`."""
    try:
        if os.environ.get("DOCSEAM_PASSWORD") and _has_locked_files(ingested):
            return True
        return listing(source, list_source(source)) != (ingested / FILE).read_text(encoding="utf-8")
    except FileNotFoundError:  # DVC sees that the output is missing, and may have it in its cache
        return False
    except DocseamError:  # the stage will say what is wrong
        return True


def graph_for(graph: str, root: Path, sources: Mapping[str, str]) -> str:
    """Return the text of dvc.yaml, in which no stage depends on a source that would stop DVC.

    Such a source's stage depends on the launcher in its place, and `differs` watches the source.
    """
    watched = dict(sources)
    for name, place in sources.items():
        if file := _unhashable_file(root / place):
            say(f"DVC cannot hash {legible(file)}, so only `docseam train` notices changes in {name}, not `dvc repro`.")
            watched[name] = LAUNCHER.as_posix()
    if watched == sources:
        return graph
    return graph.replace("foreach: ${sources}", f"foreach: {json.dumps(watched, ensure_ascii=False)}")


def _unhashable_file(source: Path) -> Path | None:
    """Return a file whose name is not UTF-8, that cannot be read or that DVC forbids, if the source has one."""
    for path in (Path(folder, name) for folder, _, names in os.walk(source) for name in names):
        if legible(path) != str(path) or path.name == ".dvcignore" or not (os.access(path, os.R_OK) and path.is_file()):
            return path
    return None


def _has_locked_files(ingested: Path) -> bool:
    return any(entry["error"].startswith("needs a password") for entry in read_json(ingested / UNREADABLE))
