"""Every engine, and stock RapidOCR, as a function from a picture to its words. Runs in worker processes."""

import os
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from docseam.bench.boxes import word_boxes
from docseam.errors import UsageError
from docseam.ocr.boxed import BoxedEngine, BoxedWord
from docseam.ocr.engine import Engine, OcrSettings, load_engine, mean_confidence
from docseam.pages.scan import NOISE

Reader = Callable[[np.ndarray], list[BoxedWord]]


class Reading(NamedTuple):
    words: list[BoxedWord]
    device: str
    seconds: float
    cpu_seconds: float


def timed_reading(settings: OcrSettings | None, picture: Path, boxes: bool) -> Reading:
    """Return a picture's words and the time to read them. No settings means stock RapidOCR."""
    read, device = _warmed(settings, boxes)
    content = np.fromfile(picture, np.uint8)
    image = cv2.imdecode(content, cv2.IMREAD_GRAYSCALE) if content.size else None
    if image is None:
        raise UsageError(f"{picture} is not a readable picture")
    start, cpu_start = time.perf_counter(), sum(os.times()[:4])
    words = read(image)
    return Reading(words, device, time.perf_counter() - start, sum(os.times()[:4]) - cpu_start)


def check_engine(settings: OcrSettings | None) -> None:
    """Raise UsageError if the engine is not installed, or lacks its weights."""
    if settings:
        load_engine(settings)


@cache
def _warmed(settings: OcrSettings | None, boxes: bool) -> tuple[Reader, str]:
    if settings is None:
        from rapidocr import RapidOCR

        # Its one change: with a process a core, threads of its own would only get in each other's way.
        options = {"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"}
        read, device = partial(_stock_words, RapidOCR(params=options), boxes), "cpu"
    else:
        engine = load_engine(settings)
        read, device = partial(_words, engine, boxes), engine.device
    line = cv2.putText(np.full((64, 400), 255, np.uint8), "Warming up", (8, 44), cv2.FONT_HERSHEY_SIMPLEX, 1, (0,), 2)
    read(np.vstack([line, line[::-1]]))  # the mirrored line is doubted, which loads the large recogniser too
    return read, device


def _words(engine: Engine, boxes: bool, image: np.ndarray) -> list[BoxedWord]:
    if isinstance(engine, BoxedEngine):
        return [word for line in engine.boxed_lines(image) for word in line]
    lines = [line for line in engine.read(image) if mean_confidence([line]) > NOISE]
    if boxes:
        return [word for line in lines for word in word_boxes(image, line)]
    return [BoxedWord(word.text, (), word.confidence) for line in lines for word in line.words]


def _stock_words(engine: Any, boxes: bool, image: np.ndarray) -> list[BoxedWord]:
    found = engine(image, return_word_box=boxes)
    if not boxes or not found.txts:
        return [BoxedWord(text, (), sure) for text, sure in zip(found.txts or (), found.scores or (), strict=True)]
    return [
        BoxedWord(text, (*np.min(corners, axis=0).tolist(), *np.max(corners, axis=0).tolist()), float(confidence))
        for line in found.word_results
        for text, confidence, corners in line
    ]
