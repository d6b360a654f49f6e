"""Judges how much of a scan's print the OCR engine could read. Of a script that it lacks it makes little, or junk."""

import re
from collections.abc import Sequence

import numpy as np

from docseam.ocr.engine import OcrLine, corners_in
from docseam.ocr.geometry import extents

# Lengths are in line heights. Print has a little over two Latin letters to each, or one Chinese character.
SQUARE = re.compile("[\u3040-\u9fff]")
SURE = 0.95  # for each of a word's characters
SHORTEST = 2.5  # a shorter line may be a logo, a tick or a part of a picture
LONG = 6  # a shorter line that gives nothing may be a signature
MOSTLY = 0.7  # the share of a line's characters that are sure, if only a word of it is misread
FEW, SPARSE, PLENTY = 0.6, 1.2, 1.6  # characters to a line height


class Legibility:
    def __init__(self, lines: Sequence[OcrLine]) -> None:
        width, height = extents(corners_in(lines))
        lengths = width / np.maximum(height, 1) * [line.tried for line in lines]
        lengths[lengths < SHORTEST] = 0
        sure, made = np.array([_characters(line) for line in lines]).reshape(-1, 2).T
        total = max(1.0, float(lengths.sum()))
        unread = sure < FEW * lengths
        self.sure_letters = float(sure.sum())
        self.doubted = sure < np.where(sure > MOSTLY * made, SPARSE, PLENTY) * lengths  # for each line
        # Worn Latin print still gives its letters, if not surely. Another script gives only those that look Latin.
        sparse = lengths[unread & (made < SPARSE * lengths)].sum()
        silent = lengths[(made < FEW * lengths) & (lengths > LONG)].sum()
        self.foreign = bool(
            (sparse > max(4, 0.35 * total) and self.sure_letters < FEW * total) or silent > max(20, 0.25 * total)
        )
        self.fails = self.foreign or bool(lengths[unread].sum() > max(4, 0.85 * total))


def _characters(line: OcrLine) -> tuple[float, float]:
    """How many letters and digits were read surely, and how many characters at all."""
    sure = made = 0.0
    for word in line.words:
        extra = 1.5 * len(SQUARE.findall(word.text))
        made += len(word.text) + extra
        if word.confidence > SURE ** max(4, len(word.text)):
            sure += sum(map(str.isalnum, word.text)) + extra
    return sure, made
