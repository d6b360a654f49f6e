"""Finds the text lines of a page with PP-OCR's detection network."""

from collections.abc import Callable

import cv2
import numpy as np

from docseam.ocr.geometry import rotated

Network = Callable[[np.ndarray], np.ndarray]

# Telling lines apart takes rows of pixels, not columns, so the page is squeezed sideways.
SQUEEZE = 0.55
LONGEST_SIDE = 2048
TEXT, SURE = -0.85, 0.0  # log-odds at which a pixel is text, and that a line needs on average
GROWTH = 1.1  # the network marks only the core of a line


def squeezed(image: np.ndarray, pixels: int, roughly: bool = False) -> np.ndarray:
    """Return the copy, of about `pixels` pixels, on which lines are found."""
    shape = np.array([image.shape[1] * SQUEEZE, image.shape[0]], float)
    shape *= min(np.sqrt(pixels / shape.prod()), LONGEST_SIDE / shape.max(), 2.0)
    size = [max(32, round(side / 32) * 32) for side in shape]
    if not roughly:
        return cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    # Blurring and then sampling gives nearly the mean of each area, in a quarter of the time.
    window = [max(1, int(before / after + 0.25)) for before, after in zip(image.shape[::-1], size, strict=True)]
    return cv2.resize(cv2.blur(image, window), size)


def find_lines(network: Network, image: np.ndarray, pixels: int, roughly: bool = False) -> np.ndarray:
    """Return the corners of the image's lines, as Nx4x2."""
    odds = network(squeezed(image, pixels, roughly))[0, 0]
    scale = (np.array(image.shape) / odds.shape)[::-1].astype(np.float32)
    mask = (odds > TEXT).view(np.uint8)
    lines = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(contour)
        inside = np.s_[y : y + h, x : x + w]
        if w > 1 and h > 1 and cv2.mean(odds[inside], mask[inside])[0] > SURE:
            lines.append(_grown((contour[:, 0].astype(np.float32) + 0.5) * scale, scale))
    return np.array(lines, np.float32).reshape(-1, 4, 2)


def _grown(outline: np.ndarray, pixel: np.ndarray) -> np.ndarray:
    centre, (width, height), degrees = cv2.minAreaRect(outline)
    quarters = round(degrees / 90)
    degrees -= 90 * quarters
    if quarters % 2:
        width, height = height, width
    if max(width, height) < 3 * min(width, height):  # too short to have a direction of its own
        low, high = outline.min(axis=0), outline.max(axis=0)
        centre, (width, height), degrees = (low + high) / 2, high - low, 0
    width, height = width + 2 * pixel[0], height + 2 * pixel[1]
    margin = GROWTH * width * height / (2 * (width + height))
    offsets = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [width / 2 + margin, height / 2 + margin]
    return rotated(offsets, np.radians(degrees), np.zeros(2)) + centre
