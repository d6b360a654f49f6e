"""Drops repeated documents, and finds those that are nearly the same."""

import re
import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

SIMILAR, CONTAINED = 0.7, 0.9
MOST_COPIES = 10  # a phrase in more documents than this is boilerplate
FEWEST_PHRASES = 20  # a shorter text may be just a scanner's stamp on a photo


def dedupe(documents: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one copy of each document, and the copies whose labels disagree.

    The label that most copies have wins, and any label wins over none.
    """
    names = documents["type"]
    usual = names.groupby(names.str.casefold()).transform(lambda spellings: spellings.mode().iloc[0])
    documents = documents.assign(type=usual)
    typed = documents[documents["type"] != ""]
    votes = typed.groupby(["id", "type"])["id"].transform("size").reindex(documents.index, fill_value=0)
    kept = documents.loc[votes.sort_values(ascending=False, kind="stable").index].drop_duplicates("id")
    conflicts = typed[typed.groupby("id")["type"].transform("nunique") > 1]
    conflicts = conflicts[["id", "origin", "type"]].assign(kept=conflicts.index.isin(kept.index))
    return kept.sort_values("id").reset_index(drop=True), conflicts.sort_values("id", kind="stable")


def near_duplicates(texts: Sequence[str], types: Sequence[str]) -> list[tuple[int, int]]:
    """Return the pairs of documents that share most of their own phrases, which leaves out boilerplate."""
    phrases = [_phrases(text) for text in texts]
    rows = np.repeat(np.arange(len(texts)), [len(own) for own in phrases])
    _, columns, spread = np.unique(np.concatenate(phrases), return_inverse=True, return_counts=True)
    _, kinds, siblings = np.unique(np.asarray(types), return_inverse=True, return_counts=True)
    own = spread[columns] <= np.clip(siblings[kinds] // 2, 3, MOST_COPIES)[rows]
    matrix = sparse.csr_array((np.ones(own.sum()), (rows[own], columns[own])), (len(texts), max(1, len(spread))))
    sizes = matrix.sum(axis=1)
    shared = sparse.triu(matrix @ matrix.T, 1).tocoo()
    first, second = sizes[shared.row], sizes[shared.col]
    overlap = shared.data / (first + second - shared.data)
    inside = shared.data / np.minimum(first, second)
    near = (overlap >= SIMILAR) | ((inside >= CONTAINED) & (overlap >= 0.45))
    pairs = set(zip(shared.row[near].tolist(), shared.col[near].tolist(), strict=True))
    firsts: dict[bytes, int] = {}
    for number, text in enumerate(phrases):  # many copies of one text would pass for boilerplate
        if len(text) >= FEWEST_PHRASES and (twin := firsts.setdefault(text.tobytes(), number)) != number:
            pairs.add((twin, number))
    return sorted(pairs)


def _phrases(text: str) -> np.ndarray:
    words = np.array([zlib.crc32(word.encode()) for word in re.findall(r"\w+", text.lower())], np.uint64)
    return np.unique((words[:-2] * np.uint64(1_000_003) + words[1:-1]) * np.uint64(998_244_353) + words[2:])
