"""Logs a model in MLflow's format, with the copy of docseam that lets it run where docseam is not installed."""

import filecmp
import os
import zipfile
from contextlib import suppress
from functools import cache
from importlib.metadata import requires
from pathlib import Path

import mlflow
from mlflow.models import ModelSignature
from mlflow.models.model import ModelInfo
from mlflow.types import ColSpec, Schema

from docseam.models.model import read_card
from docseam.registry import docseam_loader
from docseam.registry.store import scratch

PACKAGE = Path(__file__).resolve().parents[1]
ARCHIVE = Path("code", docseam_loader.ARCHIVE)  # inside the folder of an MLflow model
COLUMNS = {"path": "string", "content": "binary", "name": "string"}


def log_model(folder: Path) -> ModelInfo:
    """Log the saved model in `folder` to the active run, and return where it went."""
    card, loader = read_card(folder), Path(docseam_loader.__file__)
    return mlflow.pyfunc.log_model(
        name=card.name,
        loader_module=loader.stem,
        code_paths=[str(loader), str(_archive())],
        data_path=str(folder),
        signature=ModelSignature(Schema([ColSpec(kind, name, required=False) for name, kind in COLUMNS.items()])),
        pip_requirements=_requirements(card.reading.ocr.engine),
    )


def share_archive(new: Path, earlier: Path) -> None:
    """Let two local MLflow models with the same copy of docseam use the disk once, where hard links can be made."""
    with suppress(OSError):
        if filecmp.cmp(earlier / ARCHIVE, new / ARCHIVE, shallow=False):
            os.link(earlier / ARCHIVE, link := new / ARCHIVE.with_suffix(".link"))
            link.replace(new / ARCHIVE)


def _requirements(engine: str) -> list[str]:
    """Those of the plain install, and of the extra that is named after the model's OCR engine, if there is one."""
    listed = [line.replace('"', "'").partition(";") for line in requires("docseam") or []]
    return [
        needed.strip() if "extra" in marker else f"{needed}{mark}{marker}"
        for needed, mark, marker in listed
        if "extra" not in marker or f"extra == '{engine}'" in marker
    ]


@cache
def _archive() -> Path:
    """One file uploads far sooner than hundreds. It has no dates, so the same code gives the same bytes."""
    archive = scratch() / ARCHIVE.name
    with zipfile.ZipFile(archive, "w") as packed:
        for path in sorted(PACKAGE.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                entry = zipfile.ZipInfo(path.relative_to(PACKAGE.parent).as_posix())
                packed.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return archive
