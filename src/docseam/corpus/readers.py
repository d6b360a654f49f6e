"""Tells apart the libraries and weights that read pages, for the page cache's key."""

import re
import shutil
import subprocess
from importlib.metadata import distributions
from pathlib import Path

from docseam.ocr.engine import OcrSettings
from docseam.runtime.files import digest, folder_digest

# rapidocr ships PP-OCR's weights, and docTR's version fixes which published weights it fetches.
LIBRARIES = {"ppocr": ("openvino", "rapidocr"), "doctr": ("python-doctr", "torch"), "tesseract": ()}
OWN_NETWORKS = Path(__file__).parents[1] / "ocr"


def reader_digest(settings: OcrSettings) -> str:
    """Return a digest of what draws and reads pages here, beyond what the settings say."""
    names = ("pymupdf", *LIBRARIES[settings.engine])
    parts: list[object] = [next((found.version for found in distributions(name=name)), "") for name in names]
    if settings.weights:
        parts.append(folder_digest(Path(settings.weights).expanduser()))
    elif settings.engine == "ppocr":
        parts.append(folder_digest(OWN_NETWORKS, "*.onnx"))
    elif settings.engine == "doctr":
        parts += [_revision(name) for name in (settings.detector, settings.recogniser) if "/" in name]
    if settings.engine == "tesseract" and shutil.which("tesseract"):
        parts.append(_tesseract("--version").partition("\n")[0])
        if not settings.weights and (folder := re.search(r'"(.+)"', _tesseract("--list-langs"))):
            parts.append(folder_digest(Path(folder[1]), "eng.traineddata"))
    return digest(*parts)


def _tesseract(option: str) -> str:
    return subprocess.run(["tesseract", option], capture_output=True, text=True, errors="replace").stdout


def _revision(repository: str) -> str:
    """Return the commit of a Hugging Face repository that the engine will load."""
    try:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(repository, "config.json")).parent.name
    except Exception:  # the engine meets the same fault, and explains it
        return ""
