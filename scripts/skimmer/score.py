"""Scores the skimmer beside PP-OCR, reading every line of labelled pictures: `python score.py FOLDER...`."""

import sys
import time
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from docseam.bench.scoring import score
from docseam.bench.truth import read_sheets
from docseam.ocr.boxed import BoxedWord
from docseam.ocr.engine import load_engine
from docseam.ocr.names import settings_named
from docseam.ocr.ppocr import skimming


def every_line(corners: np.ndarray) -> np.ndarray:
    return np.tile([0.0, 1.0], (len(corners), 1))


WAYS = {"the skimmer alone": (every_line, 0), "with PP-OCR": (every_line, skimming.SURE), "PP-OCR alone": (None, 0)}

if __name__ == "__main__":
    engine = load_engine(settings_named("ppocr"))
    for folder in sys.argv[1:]:
        sheets = read_sheets(Path(folder))
        for title, (pick, sure) in WAYS.items():
            recalls, start = [], time.process_time()
            for sheet in sheets:
                with patch.object(skimming, "SURE", sure):
                    lines = engine.read(cv2.imread(str(sheet.picture), cv2.IMREAD_GRAYSCALE), pick)
                found = [BoxedWord(word.text, ()) for line in lines for word in line.words]
                recalls.append(score([word._replace(box=()) for word in sheet.words], found)["position_free_recall"])
            seconds = (time.process_time() - start) / len(sheets)
            print(f"{folder}, {title}: position-free recall {np.mean(recalls):.1%}, {seconds:.2f} CPU seconds a page")
