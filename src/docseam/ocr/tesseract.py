"""Tesseract, through its command."""

import os
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from docseam.errors import DocseamError, UsageError
from docseam.ocr.boxed import BoxedEngine, BoxedWord
from docseam.ocr.engine import OcrSettings


class Tesseract(BoxedEngine):
    def __init__(self, settings: OcrSettings) -> None:
        self.options = _languages(Path(settings.weights).expanduser()) if settings.weights else []
        run_tesseract("stdin", *self.options, picture=np.zeros((8, 8), np.uint8))  # fail before any work

    def boxed_lines(self, image: np.ndarray) -> list[list[BoxedWord]]:
        """Return the words that Tesseract finds, line by line."""
        table = run_tesseract("stdin", *self.options, "-c", "tessedit_create_tsv=1", picture=image).stdout.decode()
        lines = defaultdict(list)
        for row in table.split("\n")[1:-1]:
            *numbers, confidence, text = row.split("\t", 11)
            *line, _, left, top, width, height = map(int, numbers)
            if text.strip():
                box = (left, top, left + width, top + height)
                lines[tuple(line)].append(BoxedWord(text.strip(), box, round(float(confidence) / 100, 3)))
        return list(lines.values())


def run_tesseract(source: str, *options: str, picture: np.ndarray | None = None) -> subprocess.CompletedProcess[bytes]:
    """Return a run on one thread. `source` is an image, a file that lists images, or `stdin` for the picture."""
    require_tesseract()
    done = subprocess.run(
        ["tesseract", source, "stdout", *options],
        input=b"" if picture is None else cv2.imencode(".pgm", picture)[1].tobytes(),
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        capture_output=True,
    )
    said = " ".join(done.stderr.decode(errors="replace").split())
    if "Failed loading language" in said:  # it would carry on with the others
        raise UsageError(f"Tesseract cannot load a language: set ocr.weights to a folder of whole ones ({said})")
    if done.returncode:
        raise DocseamError(f"Tesseract failed: {said}")
    return done


def require_tesseract() -> None:
    """Raise UsageError unless Tesseract is installed."""
    if not shutil.which("tesseract"):
        raise UsageError("Tesseract is not installed: on Debian and Ubuntu, run apt-get install tesseract-ocr")


def _languages(folder: Path) -> list[str]:
    names = sorted(path.stem for path in folder.glob("*.traineddata") if path.stem != "osd")
    if not names:
        raise UsageError(f"ocr.weights: {folder} holds no LANGUAGE.traineddata for Tesseract")
    return ["--tessdata-dir", str(folder), "-l", "+".join(names)]


load = Tesseract
