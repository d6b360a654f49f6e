"""Sparse page vectors, a row for each row of the corpus."""

from pathlib import Path

from scipy import sparse

from docseam.models.vocabulary import Weights

FILE = "tfidf.npz"


def sparse_rows(weights: Weights) -> sparse.csr_array:
    """Return the weights as a matrix."""
    return sparse.csr_array((weights.values, (weights.rows, weights.positions)), weights.shape)


def save_vectors(vectors: sparse.csr_array, folder: Path) -> None:
    """Write the vectors into a folder."""
    sparse.save_npz(folder / FILE, vectors)


def load_vectors(folder: Path) -> sparse.csr_array:
    """Return the vectors in a folder."""
    return sparse.load_npz(folder / FILE)
