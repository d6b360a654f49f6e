"""Small file operations that several layers need."""

import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Systems leave these behind: previews, deleted files and folder settings.
_LITTER = {
    *("__macosx", "$recycle.bin", "#recycle", "@eadir", "system volume information", "lost+found"),
    *("thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"),
}


def is_litter(name: str) -> bool:
    """Return whether a file or folder is hidden, an editor's lock, or left by the system and not by a person."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def legible(name: object) -> str:
    """Return a name as tables and JSON can hold it, even if its bytes on disk are not UTF-8."""
    return str(name).encode(errors="surrogateescape").decode(errors="backslashreplace")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that takes `path`'s place only once it is completely written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    """Return the value in a JSON file."""
    return json.loads(path.read_bytes())


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digest(folder: Path, pattern: str = "*") -> str:
    """Return a hash of the names and contents of the files below a folder."""
    paths = sorted(path for path in folder.rglob(pattern) if path.is_file())
    return digest(*((path.relative_to(folder).as_posix(), file_digest(path)) for path in paths))


def digest(*parts: object) -> str:
    """Return a key for plain values that is the same in every process."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def code_digest(*rooms: str) -> str:
    """Return a digest of the code in these folders of docseam."""
    return digest(*(folder_digest(Path(__file__).parents[1] / room, "*.py") for room in rooms))
