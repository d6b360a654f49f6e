"""Scores each way of reading every line of labelled pictures: `python score.py FOLDER...`."""

import sys
import time
from copy import copy
from pathlib import Path

import cv2
import numpy as np

from docseam.bench.scoring import score
from docseam.bench.truth import read_sheets
from docseam.ocr.boxed import BoxedWord
from docseam.ocr.engine import load_engine
from docseam.ocr.names import settings_named


def every_line(corners: np.ndarray) -> np.ndarray:
    """Return stretches for all of each line, which makes the engine use the skimmer's detector."""
    return np.tile([0.0, 1.0], (len(corners), 1))


if __name__ == "__main__":
    engine = load_engine(settings_named("ppocr"))
    large = copy(engine)
    large.skimmer = None
    ways = {"as a glance": (engine.hasty, every_line), "as a whole page": (engine, None), "PP-OCR alone": (large, None)}
    for folder in sys.argv[1:]:
        sheets = read_sheets(Path(folder))
        for title, (reader, pick) in ways.items():
            recalls, start = [], time.process_time()
            for sheet in sheets:
                lines = reader.read(cv2.imread(str(sheet.picture), cv2.IMREAD_GRAYSCALE), pick)
                found = [BoxedWord(word.text, ()) for line in lines for word in line.words]
                recalls.append(score([word._replace(box=()) for word in sheet.words], found)["position_free_recall"])
            seconds = (time.process_time() - start) / len(sheets)
            print(f"{folder}, {title}: position-free recall {np.mean(recalls):.1%}, {seconds:.2f} CPU seconds a page")
