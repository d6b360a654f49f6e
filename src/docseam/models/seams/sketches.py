"""Sets are kept as bits, so that whole files are compared in a few array operations."""

import zlib
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import numpy as np

from docseam.models.vocabulary import owners


def hashed(texts: Iterable[str]) -> np.ndarray:
    """Return a hash of each text."""
    return np.fromiter(map(zlib.crc32, map(str.encode, texts)), np.int64)


def sketched(rows: np.ndarray, numbers: np.ndarray, count: int, size: int) -> np.ndarray:
    """Return `count` sketches of `size` words of bits. `rows` says to which each number belongs."""
    bits = np.zeros((count, 64 * size), bool)
    bits[rows, numbers % (64 * size)] = True
    return np.packbits(bits, axis=1).view(np.uint64)


def of_numbers(sets: Sequence[Collection[int]], size: int) -> np.ndarray:
    """Return a sketch of each set of numbers."""
    return sketched(owners(sets), np.fromiter(chain.from_iterable(sets), np.int64), len(sets), size)


def of_texts(sets: Sequence[Collection[str]], size: int) -> np.ndarray:
    """Return a sketch of each set of texts."""
    return sketched(owners(sets), hashed(chain.from_iterable(sets)), len(sets), size)
