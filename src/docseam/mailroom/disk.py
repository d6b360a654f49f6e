"""Writes users' files so that they outlive a crash, under names that are safe."""

import os
import re
import shutil
from pathlib import Path, PurePath
from typing import BinaryIO

from docseam.pages.opening import SUFFIXES
from docseam.runtime.files import replacing


def keep(content: BinaryIO, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        shutil.copyfileobj(content, file)
        file.flush()
        os.fsync(file.fileno())


def printable(text: str) -> str:
    """One line, without control characters or halves of characters."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split())


def disk_name(name: str) -> str:
    """The name itself, unless it is hidden, too long, not a document's, or barred on some system."""
    path = PurePath(re.sub(r'[/\\:*?"<>|]', "_", printable(name)).strip(". ") or "file")
    stem, suffix = (path.stem, path.suffix) if path.suffix.lower() in SUFFIXES else (path.name, ".pdf")
    return stem.encode()[:200].decode(errors="ignore") + suffix
