"""The thesis's nine networks (3.3 and 6.1) as one module with pluggable encoders, and their saved form."""

import warnings
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from docseam.models.model import read_card
from docseam.models.vocabulary import Vocabulary
from docseam.models.window import ENCODER, HEAD
from docseam.pages.page import THUMBNAIL

FILTERS = (3, 30, 60, 90, 120)
SEEN_ROWS, SEEN_COLUMNS = 78, 46  # pooling rounds down four times, so no other pixel of the 90x60 reaches a feature
IMAGE_FEATURES, TEXT_FEATURES = 360, 75
CUT_HIDDEN, TYPE_HIDDEN = 16, 32
WEIGHTS = "network.safetensors"


class Block(nn.Conv2d):
    """Convolution, pooling, ReLU and dropout of whole feature maps."""

    def __init__(self, before: int, after: int, dropout: float) -> None:
        super().__init__(before, after, 3)
        self.dropout = nn.Dropout2d(dropout)

    def forward(self, maps: Tensor) -> Tensor:
        weight, bias = self.weight, self.bias
        if self.training and bias is not None:
            # Filters of zeros fill up a vector register. They change nothing but the speed.
            spare = -self.out_channels % 16
            weight = functional.pad(weight, (0, 0, 0, 0, 0, maps.shape[1] - self.in_channels, 0, spare))
            bias = functional.pad(bias, (0, spare))
        return self.dropout(functional.max_pool2d(functional.conv2d(maps, weight, bias), 2).relu())


class ImageEncoder(nn.Module):
    """The time-distributed CNN."""

    size = IMAGE_FEATURES

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.blocks = nn.Sequential(*(Block(before, after, dropout) for before, after in pairwise(FILTERS)))

    def page(self, images: Tensor, words: Tensor) -> Tensor:
        # Ink counts as 1 and paper as 0: with white as 1, nearly all that the first layer sees is constant.
        ink = 1 - images[:, :SEEN_ROWS, :SEEN_COLUMNS].float().permute(0, 3, 1, 2) / 255
        return self.blocks(ink)[:, : FILTERS[-1]].flatten(1)

    def window(self, pages: Tensor) -> Tensor:
        return pages


class TextEncoder(nn.Module):
    """An Elman RNN. Its input layer depends on the page alone, so it too runs once a page."""

    size = TEXT_FEATURES

    def __init__(self, words: int) -> None:
        super().__init__()
        self.input = nn.Linear(words, self.size)
        self.recurrent = nn.Linear(self.size, self.size)
        self.gain = words**0.5 / 4  # TF-IDF vectors have length 1, far less than the initial weights expect

    def page(self, images: Tensor, words: Tensor) -> Tensor:
        return self.input(words.float() * self.gain)

    def window(self, pages: Tensor) -> Tensor:
        states = [torch.zeros_like(pages[:, 0])]
        for page in pages.unbind(1):
            states.append(functional.relu(page + self.recurrent(states[-1])))
        return torch.stack(states[1:], 1)


class WindowNetwork(nn.Module):
    def __init__(self, name: str, words: int, types: int, dense_dropout: float = 0, map_dropout: float = 0) -> None:
        super().__init__()
        kind, context = name.split("-")
        self.context, self.words = int(context), words
        self.parts: list[ImageEncoder | TextEncoder] = []
        if kind != "rnn":
            self.parts.append(ImageEncoder(map_dropout))
        if kind != "cnn":
            self.parts.append(TextEncoder(words))
        self.encoders = nn.ModuleList(self.parts)
        size = sum(part.size for part in self.parts)
        self.cut_head = _head(2 * self.context * size, CUT_HIDDEN, 2, dense_dropout)
        self.type_head = _head(size, TYPE_HIDDEN, max(1, types), dense_dropout)

    def encode(self, images: Tensor, words: Tensor) -> Tensor:
        """Pages to features."""
        return torch.cat([part.page(images, words) for part in self.parts], 1)

    def decide(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """Windows of features to scores for a cut after the middle page, and for that page's type."""
        own = windows.split([part.size for part in self.parts], 2)
        states = torch.cat([part.window(pages) for part, pages in zip(self.parts, own, strict=True)], 2)
        return self.cut_head(states.flatten(1)), self.type_head(states[:, self.context - 1])

    def forward(self, images: Tensor, words: Tensor, windows: Tensor) -> tuple[Tensor, Tensor]:
        """`windows` holds positions among the pages, so a page in several windows is encoded once."""
        return self.decide(functional.embedding(windows, self.encode(images, words)))


def _head(inputs: int, hidden: int, outputs: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class _Step(nn.Module):
    """One method of a network as a module, which is what the exporter takes."""

    def __init__(self, network: WindowNetwork, method: str) -> None:
        super().__init__()
        self.network, self.method = network, method

    def forward(self, *inputs: Tensor) -> Any:
        return getattr(self.network, self.method)(*inputs)


def save_network(network: WindowNetwork, folder: Path) -> None:
    """As ONNX for splitting, and as weights for Grad-CAM."""
    network = network.cpu().eval()
    (folder / WEIGHTS).write_bytes(save({name: values.contiguous() for name, values in network.state_dict().items()}))
    pages = {"images": torch.zeros(2, *THUMBNAIL[::-1], 3, dtype=torch.uint8), "words": torch.zeros(2, network.words)}
    windows = {"windows": network.encode(**pages).detach()[:, None].repeat(1, 2 * network.context, 1)}
    for name, method, inputs in ((ENCODER, "encode", pages), (HEAD, "decide", windows)):
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                _Step(network, method).eval(),
                tuple(inputs.values()),
                folder / name,
                input_names=list(inputs),
                dynamic_axes={key: {0: "count"} for key in inputs},
                dynamo=False,  # tracing takes a fraction of a second, and torch.export many seconds
            )


def load_network(folder: Path) -> WindowNetwork:
    card = read_card(folder)
    network = WindowNetwork(card.name, len(Vocabulary.load(folder)), len(card.types))
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network.eval()
