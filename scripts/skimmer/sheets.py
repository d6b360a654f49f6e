"""Draws random pages: print among the rules, pictures, scribbles and dirt that a line finder must see past."""

import random
from itertools import pairwise

import cv2
import numpy as np
from lines import BASELINE, EM, any_face, write

WIDTH, HEIGHT = 1275, 1650  # letter size at 150 dpi


def sheet(rng: random.Random) -> np.ndarray:
    page = np.full((HEIGHT, WIDTH), 255, np.uint8)
    size, margin, top = rng.uniform(12, 28), rng.randint(20, 200), rng.randint(10, 150)
    while top < HEIGHT - 30:
        height = rng.choice([rng.randint(25, 70), rng.randint(60, 360)])
        edges = np.linspace(margin, WIDTH - margin, rng.choice([2, 2, 3, 3, 4]), dtype=int)
        for left, right in pairwise(edges):
            [block] = rng.choices(list(BLOCKS), list(BLOCKS.values()))
            area = page[top : top + height, left : right - rng.randint(10, 60)]
            block(area, size * rng.choice([1, 1, 1, rng.uniform(0.7, 1.4)]), rng)
            if rng.random() < 0.12:
                area[:] = _shaded(area, rng)
            if rng.random() < 0.12:
                cv2.rectangle(area, (0, 0), (area.shape[1] - 1, len(area) - 1), (0,), rng.randint(1, 4))
        top += height + rng.choice([0, 15, rng.randint(0, 120)])
    for _ in range(rng.choice([0, 0, 1, 3])):
        _scribble(page[rng.randint(0, HEIGHT - 90) :, rng.randint(0, WIDTH - 200) :][:90, :400], size, rng)
    return _scanned(page, rng)


def _print(
    area: np.ndarray, left: float, top: float, size: float, longest: float, style: int, rng: random.Random
) -> int:
    """One line, in the font that `style` stands for. Returns where it ends."""
    face, scale, start = any_face(random.Random(style)), size / EM, left
    while (room := (start + longest - left) / scale) > EM:
        ink = np.zeros((3 * EM, int(room) + 2 * EM), np.uint8)
        end = write(ink, face, 4, room, rng)[1]
        ink = cv2.resize(
            ink[BASELINE - EM : BASELINE + EM // 3, : int(end) + 8],
            None,
            fx=scale,
            fy=scale,
            interpolation=cv2.INTER_AREA,
        )
        place = area[int(top) : int(top) + len(ink), int(left) : int(left) + ink.shape[1]]
        if len(place) == len(ink):
            np.minimum(place, 255 - ink[:, : place.shape[1]], out=place)
        left += ink.shape[1]
        if end > room - 4 * EM:
            break
    return int(left)


def _paragraph(area: np.ndarray, size: float, rng: random.Random) -> None:
    style, ragged, bullets = rng.getrandbits(20), rng.choice([0.05, 0.05, 0.85]), rng.random() < 0.2
    for top in np.arange(0, len(area), size * rng.choice([1.15, 1.15, rng.uniform(1, 2.2)])):
        left = size * rng.uniform(1.5, 3.5) if bullets else 0
        if bullets and rng.random() < 0.6:
            _print(area, 0, top, size, size * 1.3, style, rng)
        if rng.random() < 0.92:
            _print(area, left, top, size, (area.shape[1] - left) * (1 - ragged * rng.random()), style, rng)


def _title(area: np.ndarray, size: float, rng: random.Random) -> None:
    size, left = (
        min(size * rng.choice([1, 1.3, rng.uniform(1, 5)]), len(area) / 1.4),
        rng.uniform(0, 0.6) * area.shape[1],
    )
    longest = rng.choice([rng.uniform(1.1, 3) * size, rng.uniform(0.3, 1) * (area.shape[1] - left)])
    end = _print(area, left, 0, size, longest, rng.getrandbits(20), rng)
    if rng.random() < 0.3:
        cv2.line(area, (int(left), int(size * 1.15)), (end, int(size * 1.15)), (0,), rng.randint(1, 3))


def _table(area: np.ndarray, size: float, rng: random.Random) -> None:
    edges = sorted([0, area.shape[1], *rng.sample(range(area.shape[1]), rng.randint(1, 1 + area.shape[1] // 150))])
    style, rows, columns, gap = rng.getrandbits(20), rng.random() < 0.6, rng.random() < 0.5, rng.randint(2, 8)
    dots, step = rng.choice([1, 1, 1, 5, 12]), int(size * rng.uniform(1.25, 2.6))
    for top in range(0, len(area), step):
        for left, right in pairwise(edges):
            if rng.random() < 0.75:
                _print(area, left + gap, top, size, (right - left - 2 * gap) * rng.uniform(0.3, 1), style, rng)
            elif rng.random() < 0.4:
                cv2.rectangle(area, (left + 6, top + 3), (left + 6 + int(size * 0.8), top + 3 + int(size * 0.8)), (0,))
        if rows:
            area[top + step - 3 : top + step - rng.choice([1, 2]), ::dots] = 0
    if columns:
        area[:, edges[:-1]] = 0


def _picture(area: np.ndarray, size: float, rng: random.Random) -> None:
    area, noise = area[:, rng.randint(0, 100) :][:, : rng.randint(60, 500)], np.random.default_rng(rng.getrandbits(32))
    kind = rng.random()
    if kind < 0.15:  # a bar code
        area[:60] = cv2.resize(
            noise.integers(2, size=(1, area.shape[1] // 3), dtype=np.uint8) * 255, area[:60].shape[::-1]
        )
    elif kind < 0.6:
        for _ in range(rng.randint(1, 8)):
            centre, axes = (rng.randint(0, area.shape[1]), rng.randint(0, len(area))), (rng.randint(4, 70),) * 2
            cv2.ellipse(area, centre, axes, 0, rng.randint(0, 90), 360, (rng.randint(0, 200),), rng.choice([-1, 1, 3]))
    else:
        layers = (
            cv2.resize(noise.normal(0, cells**-0.5, (cells, cells)), area.shape[::-1]) for cells in (3, 9, 27, 81)
        )
        area[:] = (130 + 130 * sum(layers)).clip(0, 255)


def _scribble(area: np.ndarray, size: float, rng: random.Random) -> None:
    """Loops, as of a signature."""
    time = np.linspace(0, rng.uniform(2, 12), 400)
    x, y = (sum(rng.random() * np.sin(time * rng.uniform(1, 9) + rng.uniform(0, 6)) for _ in range(4)) for _ in "xy")
    pen = np.stack([20 + (time + x / 3) * size, 45 + y * size * rng.uniform(0.3, 1)], axis=1).astype(np.int32)
    cv2.polylines(area, [pen], False, (rng.randint(0, 90),), rng.randint(1, 3), cv2.LINE_AA)


def _shaded(area: np.ndarray, rng: random.Random) -> np.ndarray:
    if rng.random() < 0.45:
        return np.maximum(255 - area, rng.randint(0, 130))
    if rng.random() < 0.3:  # a grey, as a black and white scan has it
        return area * (np.random.default_rng(rng.getrandbits(32)).random(area.shape) > rng.uniform(0.03, 0.3))
    return np.minimum(area, rng.randint(150, 240))


def _scanned(page: np.ndarray, rng: random.Random) -> np.ndarray:
    noise = np.random.default_rng(rng.getrandbits(32))
    degrees = rng.choice([0, rng.gauss(0, 0.6), rng.gauss(0, 0.6), rng.gauss(0, 2.5)])
    move = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), degrees, rng.choice([1, 1, 1, rng.uniform(0.7, 1)]))
    page = cv2.warpAffine(page, move, (WIDTH, HEIGHT), borderValue=(rng.choice([255, 255, 255, 0]),))
    page = cv2.GaussianBlur(page, (0, 0), rng.uniform(0.3, 1.1))
    if rng.random() < 0.45:
        mottle = cv2.resize(noise.normal(0, rng.uniform(0, 16), (HEIGHT // 3, WIDTH // 3)), (WIDTH, HEIGHT))
        page = (page + mottle > rng.uniform(130, 210)).astype(np.uint8) * 255
    for _ in range(rng.choice([0, 0, 30, 300, 3000])):
        across = rng.choice([rng.randint(0, WIDTH), int(rng.gauss(0, 60)) % WIDTH])
        cv2.circle(page, (across, rng.randint(0, HEIGHT)), rng.choice([0, 1, 1, 2] * 30 + [4, 18]), (0,), -1)
    if rng.random() < 0.3:
        light = cv2.resize(noise.uniform(rng.uniform(0.6, 0.95), 1, (3, 3)), (WIDTH, HEIGHT))
        page = (np.maximum(page, rng.randint(0, 130)) * light).astype(np.uint8)
    return np.ascontiguousarray(np.rot90(page, rng.choice([0] * 16 + [1, 2, 3])))


BLOCKS = {_paragraph: 36, _title: 22, _table: 22, _picture: 8, _scribble: 3, lambda *_: None: 9}
