"""Reads with the small recogniser, and leaves only the words that it doubts to the large one."""

from itertools import pairwise

import numpy as np

from docseam.ocr.engine import Word
from docseam.ocr.geometry import stretch_of
from docseam.ocr.ppocr.recognition import Networks, placed, read_lines, uncut

SURE = 0.6  # the confidence from which a skimmed word stands


def skim(
    skimmer: Networks, large: Networks, image: np.ndarray, corners: np.ndarray, stretches: np.ndarray
) -> list[tuple[Word, ...]]:
    """Return the words in a stretch of each line."""
    pieces = stretch_of(corners, stretches)
    read, doubts, spans = read_lines(skimmer, image, pieces), [], []
    for line, (words, (start, end)) in enumerate(zip(read, stretches, strict=True)):
        whole = range(len(words))[uncut(words, start, end)]  # a word that is cut will be dropped
        if doubted := [at for at in whole if words[at].confidence < SURE]:
            gaps = [0, *((before.end + after.start) / 2 for before, after in pairwise(words)), 1]
            doubts.append((line, doubted[0], doubted[-1] + 1))
            spans.append((gaps[doubted[0]], gaps[doubted[-1] + 1]))
    if doubts:
        again = read_lines(large, image, stretch_of(pieces[[line for line, _, _ in doubts]], np.array(spans)))
        for (line, first, last), words, span in zip(doubts, again, spans, strict=True):
            read[line] = read[line][:first] + placed(words, *span) + read[line][last:]
    return read
