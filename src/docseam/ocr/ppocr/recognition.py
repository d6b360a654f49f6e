"""Reads line images with PP-OCR's recognition network."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from docseam.ocr.engine import Word
from docseam.ocr.geometry import extents
from docseam.ocr.ppocr.detection import Network

# The network was trained at 48 pixels high. It reads as well at 32, if a character keeps its width.
HEIGHT = 32
STRETCH = 1.28
FRAME = 8  # pixels for each of its output steps; the skimmer makes two of that
# Lines are laid end to end in strips of few widths: each call and each new width has a fixed cost.
STRIP, STRIP_STEP, GAP = 1536, 128, 16
WIDEST_LINE = 4096 - GAP
DOUBTFUL = 0.9
UNKNOWN = "\ufffd"  # the skimmer's answer for a character that it leaves to the large network


class Networks(NamedTuple):
    detector: Network
    recogniser: Callable[[Sequence[np.ndarray]], Iterable[np.ndarray]]  # from strips to the output steps of each
    alphabet: Sequence[str]
    device: str
    stretch: float = STRETCH
    wary: bool = False  # whether a word's confidence also counts its spaces, and letters that may have been dropped


def read_lines(networks: Networks, image: np.ndarray, corners: np.ndarray) -> list[tuple[Word, ...]]:
    """Return the words of each line with these corners."""
    crops = [
        crop(image, place, width, height, networks.stretch)
        for place, width, height in zip(corners, *extents(corners), strict=True)
    ]
    strips, layouts = [], []
    for members in _pack([line.shape[1] + GAP for line in crops]):
        starts = np.cumsum([0] + [crops[index].shape[1] + GAP for index in members])
        strip = np.full((HEIGHT, math.ceil(starts[-1] / STRIP_STEP) * STRIP_STEP), 255, np.uint8)
        for index, start in zip(members, starts, strict=False):
            strip[:, start + GAP // 2 :][:, : crops[index].shape[1]] = crops[index]
        strips.append(strip)
        layouts.append(zip(members, starts, starts[1:], strict=False))
    found: list[tuple[Word, ...]] = [()] * len(crops)
    for strip, layout, frames in zip(strips, layouts, networks.recogniser(strips), strict=True):
        pixels = strip.shape[1] // len(frames)
        for index, start, end in layout:
            found[index] = _decode(frames[start // pixels : end // pixels], networks, pixels)
    return found


def uncut(words: tuple[Word, ...], start: float, end: float) -> slice:
    """Return which of a stretch's words its ends cannot have cut in two."""
    return slice(int(start > 0), len(words) - int(end < 1))


def placed(words: tuple[Word, ...], start: float, end: float) -> tuple[Word, ...]:
    """Return the words of a stretch, with their places along the whole line."""
    length = end - start
    return tuple(
        Word(text, start + first * length, start + last * length, confidence, alternatives)
        for text, first, last, confidence, alternatives in words
    )


def crop(image: np.ndarray, corners: np.ndarray, width: float, height: float, stretch: float) -> np.ndarray:
    """Return the line as dark text on white, so that it fits in with its neighbours in a strip."""
    w, h = max(2, round(width)), max(2, round(height))
    back = np.stack([(corners[1] - corners[0]) / w, (corners[3] - corners[0]) / h, corners[0]], axis=1)
    back[:, 2] += (back[:, 0] + back[:, 1] - 1) / 2  # corners lie between pixels
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    line = cv2.warpAffine(image, back, (w, h), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    wanted = min(max(round(w / h * HEIGHT * stretch / FRAME), 2) * FRAME, WIDEST_LINE)
    line = cv2.resize(line, (wanted, HEIGHT), interpolation=cv2.INTER_AREA if h > 48 else cv2.INTER_LINEAR)
    shades = np.sort(line[::2, ::3], axis=None, kind="stable")  # which, for bytes, only counts them
    darkest, paper, lightest = shades[[0, len(shades) // 2, -1]].tolist()
    if paper < 128 and lightest - paper > paper - darkest:
        line, paper = 255 - line, 255 - paper
    return cv2.convertScaleAbs(line, alpha=255 / max(paper, 64))


def _pack(widths: list[int]) -> list[list[int]]:
    """First fit, widest first."""
    strips: list[list[int]] = []
    room: list[int] = []
    for index in sorted(range(len(widths)), key=lambda index: -widths[index]):
        fits = next((strip for strip, left in enumerate(room) if left >= widths[index]), len(room))
        if fits == len(room):
            strips.append([])
            room.append(max(STRIP, math.ceil(widths[index] / STRIP_STEP) * STRIP_STEP))
        strips[fits].append(index)
        room[fits] -= widths[index]
    return strips


def _decode(frames: np.ndarray, networks: Networks, pixels: int) -> tuple[Word, ...]:
    """Return the words by greedy CTC decoding of frames so many pixels wide. Class 0 is the blank, the last a space."""
    alphabet, best = networks.alphabet, frames.argmax(axis=1)
    edges = np.concatenate([[True], best[1:] != best[:-1], [True]]).nonzero()[0]
    steps = edges[:-1]  # where each run of one class starts
    kinds, peaks = best[steps], np.maximum.reduceat(frames[np.arange(len(best)), best], steps)
    spaces, letters = kinds == len(alphabet) - 1, (kinds > 0) & (kinds < len(alphabet) - 1)
    chances = np.where(kinds > 0, peaks, _nothing_dropped(frames, edges, kinds)) if networks.wary else peaks**letters
    text, chance, step = [alphabet[kind] for kind in kinds.tolist()], chances.tolist(), steps.tolist()
    words, length = [], len(frames) * pixels - GAP
    for before, after in pairwise([-1, *spaces.nonzero()[0].tolist(), len(kinds)]):
        if not (runs := [run for run in range(before + 1, after) if text[run]]):
            continue
        word = "".join(text[before + 1 : after])
        confidence = 0.0 if UNKNOWN in word else math.prod(chance[max(0, before) : after + 1])
        others = []
        for place, run in enumerate(runs if confidence < DOUBTFUL else ()):
            if chance[run] < DOUBTFUL:
                kind = np.argsort(frames[step[run]])[-2]
                other = word[:place] + alphabet[kind].strip() + word[place + 1 :]
                others.append((other, round(confidence / chance[run] * float(frames[step[run], kind]), 3)))
        start = (step[runs[0]] * pixels - (FRAME + GAP) / 2) / length
        end = ((step[runs[-1]] + 1) * pixels + (FRAME - GAP) / 2) / length
        likeliest = tuple(sorted(others, key=lambda other: -other[1])[:2])
        words.append(Word(word, round(max(0, start), 4), round(min(1, end), 4), round(confidence, 3), likeliest))
    return tuple(words)


def _nothing_dropped(frames: np.ndarray, edges: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Return for each run of blanks the chance that it holds nothing but the fringes of its neighbours."""
    around = np.concatenate([[-1], kinds, [-1]])  # beyond the line's ends are spaces
    steps, lengths, rows = edges[:-1], edges[1:] - edges[:-1], np.arange(len(frames))
    before, after = around[:-2].repeat(lengths), around[2:].repeat(lengths)
    harmless = frames[:, 0] + frames[rows, before] + frames[rows, after] * (after != before)
    doubled = around[:-2] == around[2:]  # only a blank keeps the two letters apart
    return np.where(doubled, np.maximum.reduceat(frames[:, 0], steps), np.minimum.reduceat(harmless, steps))
