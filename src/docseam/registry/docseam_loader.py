"""The loader of a logged model. MLflow imports a copy of this file, which lies beside a ZIP of docseam."""

import sys
import zipfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ARCHIVE = "docseam.zip"
_unpacked: list[TemporaryDirectory[str]] = []  # removed when the process ends


def _load_pyfunc(folder: str) -> Any:
    """An installed docseam goes first: a process can hold only one, and the program around may import it too."""
    if find_spec("docseam") is None:
        _unpacked.append(TemporaryDirectory(prefix="docseam-code-"))
        with zipfile.ZipFile(Path(__file__).with_name(ARCHIVE)) as archive:
            archive.extractall(_unpacked[-1].name)
        sys.path.append(_unpacked[-1].name)
    return import_module("docseam.registry.pyfunc").SplitterModel(folder)
