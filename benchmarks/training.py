"""Times the training of hybrid-3 against a plain implementation that encodes every page of every window.

    python benchmarks/training.py [--windows 8000] [--batch-sizes 128 600]

The pages are random, and are merged into windows as in a training run. It uses the GPU if there is one.
The row with every picture does the plain one's sums; the last row is docseam's default.
"""

import argparse
import statistics
import time
from collections.abc import Iterable
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import torch
import yaml
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader, Dataset

from docseam import defaults
from docseam.corpus.corpus import ORIGINAL, Corpus
from docseam.corpus.merge import merged_windows
from docseam.training.batches import Batches, Pages, on_device
from docseam.training.networks import FILTERS, Noise, WindowNetwork
from docseam.training.window import Training, fastest_precision, fit

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
PARAMS = yaml.safe_load((defaults.FOLDER / "params.yaml").read_bytes())
TYPES, WORDS = [f"{number:02}" for number in range(28)], 1500
EPOCHS = 4  # the first warms up


def made_up(count: int) -> tuple[Pages, pd.DataFrame]:
    rng = np.random.default_rng(0)
    lengths = rng.geometric(1 / 3, count // 3)  # three pages on average, as in the sample archive
    documents = pd.DataFrame({"id": np.arange(len(lengths)).astype(str), "type": np.resize(TYPES, len(lengths))})
    owners = np.repeat(documents["id"].to_numpy(), lengths).tolist()
    corpus = Corpus(documents, pa.table({"document": owners, "version": [ORIGINAL] * len(owners)}))
    vectors = sparse.random_array((len(owners), WORDS), density=0.05, format="csr", rng=rng) / 5
    pages = on_device(rng.integers(256, size=(len(owners), 90, 60, 3), dtype=np.uint8), vectors, DEVICE)
    return pages, merged_windows(corpus, documents, count, PARAMS["merge"]["keep_no_cut"], rng)[:count]


class Plain(nn.Module):
    """The thesis's hybrid as it reads, in float32."""

    def __init__(self) -> None:
        super().__init__()
        blocks = ([nn.Conv2d(*sizes, 3), nn.MaxPool2d(2), nn.ReLU(), nn.Dropout2d(0.1)] for sizes in pairwise(FILTERS))
        self.cnn = nn.Sequential(*(layer for block in blocks for layer in block))
        self.rnn = nn.RNN(WORDS, 75, nonlinearity="relu", batch_first=True)
        heads = WindowNetwork("hybrid-3", WORDS, len(TYPES), Noise(0.5))
        self.cut_head, self.type_head = heads.cut_head, heads.type_head

    def forward(self, images: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        seen = self.cnn(images.flatten(0, 1).permute(0, 3, 1, 2) / 255).reshape(*images.shape[:2], -1)
        states = torch.cat([seen, self.rnn(words.float())[0]], 2)
        return self.cut_head(states.flatten(1)), self.type_head(states[:, 2])


class Windows(Dataset):
    def __init__(self, pages: Pages, windows: pd.DataFrame, device: str) -> None:
        self.images, self.words = (part.to(device) for part in pages)
        columns = windows["rows"], windows["cut"].astype(int), windows["type"].astype(int)
        self.rows, self.cuts, self.types = (torch.tensor(column.tolist(), device=device) for column in columns)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, at: int | Tensor) -> tuple[Tensor, ...]:
        return self.images[self.rows[at]], self.words[self.rows[at]], self.cuts[at], self.types[at]


def now() -> float:
    if DEVICE == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def time_plain(epochs: Iterable[Iterable[tuple[Tensor, ...]]]) -> list[float]:
    torch.use_deterministic_algorithms(False)
    network, ends = Plain().to(DEVICE), []
    optimizer = torch.optim.AdamW(network.parameters())
    for batches in epochs:
        for batch in batches:
            images, words, cuts, types = (part.to(DEVICE, non_blocking=True) for part in batch)
            cut_scores, type_scores = network(images, words)
            optimizer.zero_grad()
            (3 * cross_entropy(cut_scores, cuts) + cross_entropy(type_scores, types)).backward()
            optimizer.step()
        ends.append(now())
    return ends


def with_loader(pages: Pages, windows: pd.DataFrame, size: int) -> list[float]:
    helped = {"num_workers": 4, "persistent_workers": True, "pin_memory": True} if DEVICE == "cuda" else {}
    return time_plain([DataLoader(Windows(pages, windows, "cpu"), size, shuffle=True, **helped)] * EPOCHS)


def with_resident_data(pages: Pages, windows: pd.DataFrame, size: int) -> list[float]:
    data = Windows(pages, windows, DEVICE)
    return time_plain(
        map(data.__getitem__, torch.randperm(len(data), device=DEVICE).split(size)) for _ in range(EPOCHS)
    )


def with_docseam(pages: Pages, windows: pd.DataFrame, size: int, pictures: int | None = None) -> list[float]:
    ends, settings = [], PARAMS["window"]

    class Timed(Training):
        def on_train_epoch_end(self) -> None:
            ends.append(now())

    network = WindowNetwork("hybrid-3", WORDS, len(TYPES), Noise(*(settings[field] for field in Noise._fields)))
    fit(Timed(network, settings, 0), Batches(pages, windows, TYPES, "hybrid-3", size, pictures or size), None, EPOCHS)
    return ends


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--windows", type=int, default=8000)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[PARAMS["window"]["batch_size"], 600])
    options = parser.parse_args()
    pages, windows = made_up(options.windows)
    ways = {"plain, DataLoader": with_loader, "docseam, every picture": with_docseam}
    ways["docseam"] = partial(with_docseam, pictures=PARAMS["window"]["pictures"])
    if DEVICE == "cuda":
        ways = {"plain, data on the GPU": with_resident_data} | ways
    machine = torch.cuda.get_device_name() if DEVICE == "cuda" else f"CPU, {torch.get_num_threads()} threads"
    print(f"{machine}; torch {torch.__version__}; docseam in {fastest_precision(pages.words.device)}")
    for size in options.batch_sizes:
        seconds = {name: statistics.median(np.diff(way(pages, windows, size))) for name, way in ways.items()}
        for name, taken in seconds.items():
            speed, ratio = len(windows) / taken, taken / seconds["docseam"]
            print(f"batch {size:4}  {name:24}{speed:9.0f} windows/s  {ratio:5.1f} times docseam's time")


if __name__ == "__main__":
    main()
