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
    """Each batch is its distinct pages' pictures and words, its windows as positions among those, and their labels.

    Merging has shuffled the documents already. Neighbouring windows stay together, as they share pages.

    Pictures take nearly all the time, so a batch has only those of its first `pictures` pages. A `cnn` sees nothing
    else, and gets that many windows a batch. Batches overlap, so that every picture has a chance in each epoch.
    """

    def __init__(
        self, pages: Pages, windows: pd.DataFrame, types: Sequence[str], name: str, size: int, pictures: int
    ) -> None:
        self.pages, self.steps = pages, -(-len(windows) // size)
        pictures, context = min(pictures, size), int(name[-1])
        size = pictures if name.startswith("cnn") else size
        self.with_pictures = slice(pictures if pictures < size else None)
        rows = np.array(windows["rows"].tolist()) % len(pages.images)
        rows = rows[:, rows.shape[1] // 2 - context : rows.shape[1] // 2 + context]
        cuts = windows["cut"].to_numpy(np.int64)
        kinds = windows["type"].map({kind: at for at, kind in enumerate(types)}).fillna(NO_TYPE).to_numpy(np.int64)
        members = (np.arange(0, len(rows), pictures)[:, None] + np.arange(min(size, len(rows)))) % len(rows)
        shared = [pd.factorize(rows[chosen].ravel()) for chosen in members]
        most = max(len(distinct) for _, distinct in shared)
        self.plans = []
        for chosen, (positions, distinct) in zip(members, shared, strict=True):
            used = np.resize(distinct, most) if pages.words.is_cuda else distinct  # a CUDA graph needs fixed shapes
            arrays = used, positions.reshape(len(chosen), -1), cuts[chosen], kinds[chosen]
            self.plans.append([torch.from_numpy(array).to(pages.words.device) for array in arrays])

    def __len__(self) -> int:
        return self.steps

    def __getitem__(self, number: int) -> tuple[Tensor, ...]:
        rows, *rest = self.plans[number]
        images, words = self.pages
        return images.index_select(0, rows[self.with_pictures]), words.index_select(0, rows), *rest

    def __iter__(self) -> Iterator[tuple[Tensor, ...]]:
        for number in torch.randperm(len(self.plans))[: self.steps].tolist():
            yield self[number]
