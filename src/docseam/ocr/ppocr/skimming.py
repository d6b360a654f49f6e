"""Reads with the small recogniser, and leaves only the words that it doubts to the large one."""

import math
import re
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from docseam.ocr.engine import Word
from docseam.ocr.geometry import stretch_of
from docseam.ocr.ppocr.recognition import UNKNOWN, Networks, placed, read_lines, uncut


class Care(NamedTuple):
    """The confidence from which a skimmed word stands."""

    words: float
    numbers: float  # words of which at least half is digits
    silence: bool  # whether a line in which the skimmer finds nothing is read again
    most_doubts: float = math.inf  # of a page; with more, the skimmer first tries them again itself, which is cheaper
    amounts: bool = True  # whether amounts and telephone numbers are doubted like other numbers

    def doubts(self, word: Word, sure: Container[str] = ()) -> bool:
        """Return whether the large recogniser should read the word. `sure` has the page's surely read words."""
        if 2 * sum(map(str.isdigit, word.text)) >= len(word.text):
            return word.confidence < self.numbers and (self.amounts or not AMOUNT.search(word.text))
        return word.confidence < self.words and not (word.confidence > REPEATED and word.text.lower() in sure)


AMOUNT = re.compile(r"[$€£%]|\d,\d{3}\b|(?:\d\D*){10}")
REPEATED = 0.45  # the confidence that will do for a word which is surely read elsewhere on its page
TALLER, AGREEMENT = 0.08, 0.26  # of a line's height, added at each side for a second try; what agreeing adds
THOROUGH = Care(0.8, 0.9, True, 8)
HASTY = Care(0, 0.4, False, amounts=False)  # a misread word hardly moves a model, but a page number or a date may


def skim(
    skimmer: Networks, large: Networks, image: np.ndarray, corners: np.ndarray, stretches: np.ndarray, care: Care
) -> list[tuple[Word, ...]]:
    """Return the words in a stretch of each line. Of two readings, the more confident one stands."""
    pieces = stretch_of(corners, stretches)
    read = read_lines(skimmer, image, pieces)
    doubts, spans, places = _doubted(read, pieces, stretches, care)
    if len(doubts) > care.most_doubts:
        for (line, _, _), span, words in zip(doubts, spans, read_lines(skimmer, image, _taller(places)), strict=True):
            others = placed(words, *span)
            read[line] = tuple(_confirmed(word, others) for word in read[line])
        doubts, spans, places = _doubted(read, pieces, stretches, care)
    # Print that the large network cannot read either makes it drop letters of other words in the same strip.
    alien = np.array([any(UNKNOWN in word.text for word in read[line][first:last]) for line, first, last in doubts])
    again: dict[int, tuple[Word, ...]] = {}
    for group in (np.flatnonzero(alien == kind) for kind in set(alien)):
        again.update(zip(group.tolist(), read_lines(large, image, places[group]), strict=True))
    for at, (line, first, last) in reversed(list(enumerate(doubts))):
        skimmed = read[line][first:last]
        if not (skimmed and again[at] and _confidence(skimmed) > _confidence(again[at])):
            read[line] = read[line][:first] + placed(again[at], *spans[at]) + read[line][last:]
    return [tuple(known for word in words if (known := _known(word)).text) for words in read]


def _doubted(
    read: Sequence[tuple[Word, ...]], pieces: np.ndarray, stretches: np.ndarray, care: Care
) -> tuple[list[tuple[int, int, int]], list[tuple[float, float]], np.ndarray]:
    """For each run of doubted words: its line and range of words, its span along the line, and its corners."""
    doubts, spans = [], []
    sure = {word.text.lower() for words in read for word in words if word.confidence >= THOROUGH.words}
    for line, (words, (start, end)) in enumerate(zip(read, stretches, strict=True)):
        whole = range(len(words))[uncut(words, start, end)]  # a word that is cut will be dropped
        gaps = [0, *((before.end + after.start) / 2 for before, after in pairwise(words)), 1]
        doubted = [at for at in whole if care.doubts(words[at], sure)]
        for first, last in [(0, 1)] if care.silence and not words else _runs(doubted):
            doubts.append((line, first, last))
            spans.append((gaps[first], gaps[last]))
    return doubts, spans, stretch_of(pieces[[line for line, _, _ in doubts]], np.array(spans).reshape(-1, 2))


def _taller(corners: np.ndarray) -> np.ndarray:
    return corners + TALLER * (corners[:, 3] - corners[:, 0])[:, None] * np.array([[-1], [-1], [1], [1]])


def _confirmed(word: Word, others: tuple[Word, ...]) -> Word:
    """The word, surer if it is also among those that were read at another size."""
    for other in others:
        if other.text == word.text and other.start < word.end and other.end > word.start and other.confidence:
            agreed = min(1, round((word.confidence + other.confidence) / 2 + AGREEMENT, 3))
            return word._replace(confidence=max(word.confidence, agreed))
    return word


def _known(word: Word) -> Word:
    return word._replace(text=word.text.replace(UNKNOWN, ""), alternatives=()) if UNKNOWN in word.text else word


def _confidence(words: tuple[Word, ...]) -> float:
    return math.prod(word.confidence for word in words)


def _runs(doubted: list[int]) -> list[tuple[int, int]]:
    """Return the ranges to read again. A single word between doubted ones goes with them, as context."""
    runs: list[tuple[int, int]] = []
    for at in doubted:
        runs.append((runs.pop()[0] if runs and at - runs[-1][1] <= 1 else at, at + 1))
    return runs
