"""Sparse page vectors, a row for each row of the corpus."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy import sparse

FILE = "tfidf.npz"


def sparse_rows(rows: Iterable[tuple[np.ndarray, np.ndarray]], width: int) -> sparse.csr_array:
    """Return a matrix from the positions and values of each row."""
    positions, values = zip(*rows, strict=True)
    ends = np.cumsum([0, *map(len, positions)], dtype=np.int32)
    return sparse.csr_array((np.concatenate(values), np.concatenate(positions), ends), (len(positions), width))


def save_vectors(vectors: sparse.csr_array, folder: Path) -> None:
    """Write the vectors into a folder."""
    sparse.save_npz(folder / FILE, vectors)


def load_vectors(folder: Path) -> sparse.csr_array:
    """Return the vectors in a folder."""
    return sparse.load_npz(folder / FILE)
