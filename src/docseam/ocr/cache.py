"""Finds a folder for what OCR prepares once on each machine."""

import atexit
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """Return a writable folder in the user's cache or, without a writable home, among the temporary files."""
    for root in (_in_home, _in_temporary_files):
        with suppress(OSError, RuntimeError):  # the second is for a user without a home
            folder = root() / name
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    folder = Path(tempfile.mkdtemp(prefix="docseam-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _in_home() -> Path:
    folder = user_cache_path("docseam")
    if not folder.is_absolute():
        raise FileNotFoundError(folder)
    return folder


def _in_temporary_files() -> Path:
    user = os.getuid() if hasattr(os, "getuid") else 0  # Windows gives each user a temporary folder
    folder = Path(tempfile.gettempdir(), f"docseam-cache-{user}")
    folder.mkdir(0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != user or not stat.S_ISDIR(status.st_mode):  # another user could plant networks there
        raise PermissionError(folder)
    return folder
