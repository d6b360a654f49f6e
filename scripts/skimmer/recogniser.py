"""Trains the skimmer's recogniser on generated lines, then on real ones too: `python recogniser.py SCANS`."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from fitting import added, fit, layer
from lines import Specimen, strip
from saving import save
from teaching import specimens
from torch import nn
from wording import ALPHABET, classes

from docseam.ocr.ppocr.networks import SKIMMER
from docseam.ocr.ppocr.recognition import FRAME, STRIP
from docseam.runtime.files import write_json

BATCH, CHANNELS = 7, 192


class Recogniser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            layer(1, 16, (4, 4), (2, 2)),
            layer(16, 48, (3, 3), (2, 2)),
            layer(48, 48, (3, 3), (1, 1)),
            layer(48, 80, (3, 3), (2, 1)),
            layer(80, 128, (3, 4), (2, 2)),
            layer(128, CHANNELS, (2, 1), (2, 1)),
        )
        self.context = nn.ModuleList(layer(CHANNELS, CHANNELS, (1, 3), (1, 1), spread) for spread in (1, 2, 4, 1))
        self.letters = nn.Conv2d(CHANNELS, 2 * len(ALPHABET), 1)  # two frames a column, or narrow letters would crowd

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        frames = self.shapes(strips)
        for block in self.context:
            frames = added(frames, block(frames))
        return self.letters(frames).permute(0, 2, 3, 1).reshape(len(strips), -1, len(ALPHABET))


def losses(network: nn.Module, real: list[Specimen], rng: random.Random) -> Iterator[torch.Tensor]:
    """Yield each batch's CTC loss for one letter."""
    while True:
        images, texts = zip(*(strip(real, rng) for _ in range(BATCH)), strict=True)
        letters = torch.tensor(list(classes("".join(texts))))
        chances = network(torch.from_numpy(np.stack(images))[:, None] / 127.5 - 1).log_softmax(2).transpose(0, 1)
        lengths = [2 * STRIP // FRAME] * BATCH, list(map(len, texts))
        yield nn.functional.ctc_loss(chances, letters, *lengths, reduction="sum", zero_infinity=True) / len(letters)


if __name__ == "__main__":
    network, rng = Recogniser(), random.Random(0)
    real = list(specimens(Path(sys.argv[1]), rng))
    fit(network, losses(network, [], rng), 6000, 0.012)
    fit(network, losses(network, real, rng), 2000, 0.004)
    save(nn.Sequential(network, nn.Softmax(2)), "rec", {3: "width"})
    write_json(SKIMMER / "alphabet.json", ALPHABET)
