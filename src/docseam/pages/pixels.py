"""Cheap ways to convert and shrink a scan's picture."""

import cv2
import numpy as np


def as_rgb(pixels: np.ndarray) -> np.ndarray:
    """Return a picture with three colours. Those of a grey one share their memory, so that `plainest` can tell."""
    return np.broadcast_to(pixels[..., None], (*pixels.shape, 3)) if pixels.ndim == 2 else pixels


def plainest(image: np.ndarray) -> np.ndarray:
    """Return the grey picture that `as_rgb` was given, or else the RGB picture itself."""
    return image if image.strides[2] else image[..., 0]


def grey_of(image: np.ndarray) -> np.ndarray:
    """Return an RGB picture in grey."""
    return pixels if (pixels := plainest(image)).ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def halved(image: np.ndarray, size: tuple[int, int], ratio: float) -> np.ndarray:
    """Return the picture halved, which is the fast way to shrink it, while it is so many times as large as `size`."""
    while min(image.shape[0] / size[1], image.shape[1] / size[0]) >= ratio:
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image
