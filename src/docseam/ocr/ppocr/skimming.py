"""Reads with the small recogniser, and leaves only the words that it doubts to the large one."""

from itertools import pairwise

import numpy as np

from docseam.ocr.engine import Word
from docseam.ocr.geometry import stretch_of
from docseam.ocr.ppocr.recognition import Networks, placed, read_lines, uncut

SILENCE = 0.7  # the confidence that a line is given in which the skimmer reads nothing


def skim(
    skimmer: Networks, large: Networks, image: np.ndarray, corners: np.ndarray, stretches: np.ndarray, sure: float
) -> list[tuple[Word, ...]]:
    """Return the words in a stretch of each line. A skimmed word stands if its confidence reaches `sure`."""
    pieces = stretch_of(corners, stretches)
    read, doubts, spans = read_lines(skimmer, image, pieces), [], []
    for line, (words, (start, end)) in enumerate(zip(read, stretches, strict=True)):
        whole = range(len(words))[uncut(words, start, end)]  # a word that is cut will be dropped
        gaps = [0, *((before.end + after.start) / 2 for before, after in pairwise(words)), 1]
        doubted = [at for at in whole if words[at].confidence < sure]
        for first, last in _runs(doubted) if words or sure < SILENCE else [(0, 1)]:
            doubts.append((line, first, last))
            spans.append((gaps[first], gaps[last]))
    if doubts:
        again = read_lines(large, image, stretch_of(pieces[[line for line, _, _ in doubts]], np.array(spans)))
        for (line, first, last), words, span in reversed(list(zip(doubts, again, spans, strict=True))):
            read[line] = read[line][:first] + placed(words, *span) + read[line][last:]
    return read


def _runs(doubted: list[int]) -> list[tuple[int, int]]:
    """Return the ranges to read again. A single word between doubted ones goes with them, as context."""
    runs: list[tuple[int, int]] = []
    for at in doubted:
        runs.append((runs.pop()[0] if runs and at - runs[-1][1] <= 1 else at, at + 1))
    return runs
