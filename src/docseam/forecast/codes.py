"""Gives each class its keywords. The paper takes the classes to be spread evenly, but does not say how."""

from functools import lru_cache

import numpy as np

CLOSENESS = 0.3  # how much less two classes are confused for each further keyword in which they differ
SEARCH = 2**27  # multiplications that the search may spend
MOST_STARTS = 20


@lru_cache(maxsize=64)
def class_patterns(keywords: int, classes: int) -> np.ndarray:
    """A row for each class, +1 where it has a keyword and -1 where not: a linear code with its words far apart.

    A keyword is a parity of some bits of the class's number. Once every parity is used the pattern starts again, so
    only its first period is returned.
    """
    numbers = np.arange(2 ** (classes - 1).bit_length(), dtype=np.uint16)
    parities = (np.bitwise_count(numbers[1:, None] & numbers[1:]) & 1).astype(np.float32)  # parity by class
    rest = keywords % len(parities)
    starts = np.clip(SEARCH // (max(1, rest) * parities.size * 8), 1, MOST_STARTS)
    rng = np.random.default_rng(0)
    chosen = min((_search(parities, rest, rng) for _ in range(starts)), key=lambda found: _confusion(parities[found]))
    if keywords >= len(parities):
        chosen = np.append(chosen, np.setdiff1d(np.arange(len(parities)), chosen))
    return 1 - 2 * np.pad(parities[chosen], ((0, 0), (1, 0)))[:, :classes].T


def _search(parities: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """From a random choice, swap one parity at a time for the one that best parts the closest classes."""
    singles = 2 ** np.arange(len(parities).bit_length()) - 1  # these alone give every class its own pattern
    chosen = np.append(singles, rng.permutation(np.setdiff1d(np.arange(len(parities)), singles)))[:count]
    distances = parities[chosen].sum(axis=0)
    for step in range(min(4 * count, 8 * SEARCH // parities.size) if count > len(singles) else 0):
        place = len(singles) + step % (count - len(singles))
        distances -= parities[chosen[place]]
        gains = parities @ CLOSENESS ** (distances - distances.min()).clip(max=30)
        gains[np.delete(chosen, place)] = -1
        chosen[place] = gains.argmax()
        distances += parities[chosen[place]]
    return chosen


def _confusion(columns: np.ndarray) -> float:
    """Bhattacharyya's bound on the error."""
    return float((CLOSENESS ** columns.sum(axis=0, dtype=float)).sum())
