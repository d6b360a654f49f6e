"""Conversions between the two ways to place a line: four corners, and an upright box."""

import numpy as np


def corners_of(boxes: np.ndarray) -> np.ndarray:
    """Return Nx4 boxes (left, top, right, bottom) as Nx4x2 corners."""
    return np.asarray(boxes, np.float32).reshape(-1, 4)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]


def extents(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each line's own width and height, however it is tilted."""
    origin = corners[:, 0]
    return np.linalg.norm(corners[:, 1] - origin, axis=1), np.linalg.norm(corners[:, 3] - origin, axis=1)


def tilt_of(corners: np.ndarray) -> float:
    """Return the angle, in radians, at which the page lay on the scanner."""
    if not len(corners):
        return 0.0
    width, _ = extents(corners)
    along = (corners[:, 1] - corners[:, 0])[width >= np.median(width)]
    return float(np.median(np.arctan2(along[:, 1], along[:, 0])))


def rotated(points: np.ndarray, angle: float, centre: np.ndarray) -> np.ndarray:
    """Return the points turned about the centre by so many radians."""
    cos, sin = np.cos(angle), np.sin(angle)
    return (points - centre) @ np.array([[cos, sin], [-sin, cos]]) + centre


def straightened(corners: np.ndarray, tilt: float, centre: np.ndarray) -> np.ndarray:
    """Return Nx4 upright boxes, as if the page had been scanned straight."""
    middles = rotated(corners.mean(axis=1), -tilt, centre)
    half = np.stack(extents(corners), axis=1) / 2
    return np.hstack([middles - half, middles + half])


def stretch_of(corners: np.ndarray, stretches: np.ndarray) -> np.ndarray:
    """Return the corners of a part of each line, given as Nx2 shares of its length."""
    left, right = corners[:, [0, 0, 3, 3]], corners[:, [1, 1, 2, 2]]
    return left + (right - left) * stretches[:, [0, 1, 1, 0], None]
