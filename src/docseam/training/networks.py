"""The thesis's nine networks (3.3 and 6.1) as one module with pluggable encoders, and their saved form."""

import warnings
from copy import deepcopy
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from docseam.models.model import read_card
from docseam.models.vocabulary import Vocabulary
from docseam.models.window import ENCODER, HEAD
from docseam.pages.page import THUMBNAIL
from docseam.training.distortion import warped, without_some_words

FILTERS = (3, 30, 60, 90, 120)
SEEN = (78, 46)  # pooling rounds down four times, so the blocks would miss the rest of a page of 90x60
IMAGE_FEATURES, TEXT_FEATURES = 360, 75
CUT_HIDDEN, TYPE_HIDDEN = 16, 32
WEIGHTS = "network.safetensors"


class Noise(NamedTuple):
    """What hampers a network while it trains. Each is a setting of the `window` section."""

    dense_dropout: float = 0
    map_dropout: float = 0
    word_dropout: float = 0
    warp: float = 0


class Block(nn.Conv2d):
    """Convolution, pooling, ReLU and dropout of whole feature maps. Until it is folded, it also normalises them."""

    def __init__(self, before: int, after: int, dropout: float) -> None:
        super().__init__(before, after, 3)
        self.spare = -after % 16  # filters of zeros fill up a vector register, and change nothing but the speed
        self.norm = nn.BatchNorm2d(after + self.spare, affine=False)
        self.dropout = nn.Dropout2d(dropout)

    def forward(self, maps: Tensor) -> Tensor:
        """Return the next feature maps, at half the size."""
        weight, bias = self.weight, self.bias
        if self.spare:
            weight = functional.pad(weight, (0, 0, 0, 0, 0, maps.shape[1] - self.in_channels, 0, self.spare))
            bias = functional.pad(bias, (0, self.spare))
        return self.dropout(self.norm(functional.max_pool2d(functional.conv2d(maps, weight, bias), 2)).relu())

    @torch.no_grad()
    def fold(self) -> None:
        """Move the normalisation into the filters. It only shifts and scales, so it can go before the pooling."""
        mean, variance = self.norm.running_mean[: self.out_channels], self.norm.running_var[: self.out_channels]
        scale = (variance + self.norm.eps).rsqrt()
        self.weight.mul_(scale[:, None, None, None])
        self.bias.sub_(mean).mul_(scale)
        self.norm, self.spare = nn.Identity(), 0


class ImageEncoder(nn.Module):
    """The time-distributed CNN."""

    size = IMAGE_FEATURES

    def __init__(self, noise: Noise) -> None:
        super().__init__()
        self.blocks = nn.Sequential(*(Block(before, after, noise.map_dropout) for before, after in pairwise(FILTERS)))
        self.warp = noise.warp

    def page(self, images: Tensor, words: Tensor) -> Tensor:
        """Return each page's features: zeros for the last pages of a training batch, which come without a picture."""
        # Ink counts as 1 and paper as 0: with white as 1, nearly all that the first layer sees is constant.
        ink = 1 - images.float().permute(0, 3, 1, 2) / 255
        ink = functional.interpolate(warped(ink, self.warp) if self.training else ink, SEEN, mode="bilinear")
        features = self.blocks(ink.contiguous(memory_format=torch.channels_last))[:, : FILTERS[-1]].flatten(1)
        return functional.pad(features, (0, 0, 0, len(words) - len(images))) if self.training else features

    def window(self, pages: Tensor) -> Tensor:
        """Return the pages' features as they are."""
        return pages


class TextEncoder(nn.Module):
    """An Elman RNN. Its input layer depends on the page alone, so it too runs once a page."""

    size = TEXT_FEATURES

    def __init__(self, words: int, noise: Noise) -> None:
        super().__init__()
        self.input = nn.Linear(words, self.size)
        self.input.weight.data /= 10  # a rare word's weights hardly move, and would stay noise
        self.recurrent = nn.Linear(self.size, self.size)
        self.gain = words**0.5 / 4  # a vector of length 1 would learn far more slowly than the later layers
        self.dropout = noise.word_dropout

    def page(self, images: Tensor, words: Tensor) -> Tensor:
        """Return each page's input to the recurrence."""
        words = words.float().sqrt()  # so that a repeated word does not drown the rest
        words = without_some_words(words, self.dropout) if self.training else words
        return self.input(functional.normalize(words) * self.gain)

    def window(self, pages: Tensor) -> Tensor:
        """Return the state after each page of each window."""
        states = [torch.zeros_like(pages[:, 0])]
        for page in pages.unbind(1):
            states.append(functional.relu(page + self.recurrent(states[-1])))
        return torch.stack(states[1:], 1)


class WindowNetwork(nn.Module):
    def __init__(self, name: str, words: int, types: int, noise: Noise = Noise()) -> None:  # noqa: B008
        super().__init__()
        kind, context = name.split("-")
        self.context, self.words = int(context), words
        self.parts: list[ImageEncoder | TextEncoder] = []
        if kind != "rnn":
            self.parts.append(ImageEncoder(noise))
        if kind != "cnn":
            self.parts.append(TextEncoder(words, noise))
        self.encoders = nn.ModuleList(self.parts)
        size = sum(part.size for part in self.parts)
        self.cut_head = _head(2 * self.context * size, CUT_HIDDEN, 2, noise.dense_dropout)
        self.type_head = _head(size, TYPE_HIDDEN, max(1, types), noise.dense_dropout)

    def encode(self, images: Tensor, words: Tensor) -> Tensor:
        """Return each page's features."""
        return torch.cat([part.page(images, words) for part in self.parts], 1)

    def decide(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """Return, for each window of features, the scores for a cut after its middle page and for that page's type."""
        own = windows.split([part.size for part in self.parts], 2)
        states = torch.cat([part.window(pages) for part, pages in zip(self.parts, own, strict=True)], 2)
        return self.cut_head(states.flatten(1)), self.type_head(states[:, self.context - 1])

    def forward(self, images: Tensor, words: Tensor, windows: Tensor) -> tuple[Tensor, Tensor]:
        """Return the scores of windows that hold positions among the pages, so that each page is encoded once."""
        return self.decide(functional.embedding(windows, self.encode(images, words)))

    def folded(self) -> WindowNetwork:
        """Return a copy on the CPU that gives the same answers with just the thesis's layers."""
        network = deepcopy(self).cpu().eval()
        for block in [module for module in network.modules() if isinstance(module, Block)]:
            block.fold()
        return network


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
    """Write the network as ONNX for splitting, and as weights for Grad-CAM."""
    network = network.folded()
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
    """Return a saved network in torch."""
    card = read_card(folder)
    network = WindowNetwork(card.name, len(Vocabulary.load(folder)), len(card.types)).folded()
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network
