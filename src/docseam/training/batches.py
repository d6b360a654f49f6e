"""A network's training data, all of it kept on the device."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

NO_TYPE = -100  # cross-entropy passes over it


class Pages(NamedTuple):
    """A row for each row of the corpus, and last the padding page."""

    images: Tensor
    words: Tensor


def on_device(thumbnails: np.ndarray, vectors: sparse.csr_array, device: str = "cpu") -> Pages:
    """Return the corpus's pages as tensors on the device."""
    images = np.concatenate([thumbnails, np.full_like(thumbnails[:1], 255)])
    words, entries = np.zeros((len(images), vectors.shape[1]), np.float16), vectors.tocoo()
    words[entries.coords] = entries.data
    return Pages(torch.from_numpy(images).to(device), torch.from_numpy(words).to(device))


class Batches:
    """Each batch is its distinct pages, its windows as positions among those, and their two labels.

    Merging has shuffled the documents already. Neighbouring windows stay together, as they share pages.
    """

    def __init__(self, pages: Pages, windows: pd.DataFrame, types: Sequence[str], context: int, size: int) -> None:
        self.pages = pages
        rows = np.stack(windows["rows"].tolist()) % len(pages.images)
        rows = rows[:, rows.shape[1] // 2 - context : rows.shape[1] // 2 + context]
        cuts = windows["cut"].to_numpy(np.int64)
        kinds = windows["type"].map({name: at for at, name in enumerate(types)}).fillna(NO_TYPE).to_numpy(np.int64)
        count = -(-len(rows) // size)
        members = np.resize(np.arange(len(rows)), (count, -(-len(rows) // count)))  # the last is filled from the first
        shared = [np.unique(rows[chosen], return_inverse=True) for chosen in members]
        most = max(len(distinct) for distinct, _ in shared)
        self.plans = []
        for chosen, (distinct, positions) in zip(members, shared, strict=True):
            used = np.resize(distinct, most) if pages.words.is_cuda else distinct  # a CUDA graph needs fixed shapes
            arrays = used, positions, cuts[chosen], kinds[chosen]
            self.plans.append([torch.from_numpy(array).to(pages.words.device) for array in arrays])

    def __len__(self) -> int:
        return len(self.plans)

    def __getitem__(self, number: int) -> tuple[Tensor, ...]:
        rows, *rest = self.plans[number]
        return self.pages.images.index_select(0, rows), self.pages.words.index_select(0, rows), *rest

    def __iter__(self) -> Iterator[tuple[Tensor, ...]]:
        for number in torch.randperm(len(self)).tolist():
            yield self[number]
