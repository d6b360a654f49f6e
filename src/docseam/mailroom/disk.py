"""Writes users' files so that they outlive a crash, under names that are safe."""

import os
import re
import shutil
from pathlib import Path, PurePath
from typing import BinaryIO

from docseam.pages.opening import SUFFIXES
from docseam.runtime.files import replacing, write_text

REVIEW = "review"  # in the workspace
# The folder may hold the user's files too, and those must not be hidden from git.
_IGNORED = ("/.gitignore", "/.docseam-*", "/review.db*", "/deliveries/", f"/files/{'[0-9a-f]' * 16}*/")


def private_folder(folder: Path) -> None:
    """Make the folder for uploads and decisions, which other users and git must not see."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (folder / ".gitignore").exists():
        write_text(folder / ".gitignore", "".join(f"{pattern}\n" for pattern in _IGNORED))


def sync(*paths: Path) -> None:
    """Wait until these files and folders would outlive a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def keep(content: BinaryIO, path: Path) -> None:
    """Write a file whole, or not at all."""
    with replacing(path) as draft, draft.open("wb") as file:
        shutil.copyfileobj(content, file)
        file.flush()
        os.fsync(file.fileno())


def printable(text: str) -> str:
    """Return the text as one line, without control characters or halves of characters."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split())


def disk_name(name: str) -> str:
    """Return the name itself, unless it is hidden, too long, not a document's, or barred on some system."""
    path = PurePath(re.sub(r'[/\\:*?"<>|]', "_", printable(name)).strip(". ") or "file")
    stem, suffix = (path.stem, path.suffix) if path.suffix.lower() in SUFFIXES else (path.name, ".pdf")
    return stem.encode()[:200].decode(errors="ignore") + suffix
