"""Sets are kept as bits, so that whole files are compared in a few array operations."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np


def hashed(members: Iterable[str]) -> list[int]:
    """Return a hash of each distinct member."""
    return list(map(zlib.crc32, map(str.encode, set(members))))


def sketches_of(sets: Mapping[str, Sequence[int]], sizes: Mapping[str, int]) -> list[np.ndarray]:
    """Return each set of hashes as so many words of bits, in the order of `sizes`."""
    starts, members = [0, *accumulate(sizes.values())], [sets[name] for name in sizes]
    first, size = (64 * np.array([starts[:-1], list(sizes.values())])).repeat(list(map(len, members)), axis=1)
    bits = np.zeros(64 * starts[-1], bool)
    bits[first + np.fromiter(chain.from_iterable(members), np.int64, len(first)) % size] = True
    words = np.packbits(bits).view(np.uint64)
    return [words[start:stop] for start, stop in pairwise(starts)]
