"""Trains the skimmer's recogniser on generated lines."""

import random
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from fitting import fit, layer, save
from lines import WIDTH, strip
from torch import nn
from wording import ALPHABET

from docseam.ocr.ppocr.networks import SKIMMER
from docseam.ocr.ppocr.recognition import FRAME
from docseam.runtime.files import write_json

STEPS, BATCH, CHANNELS = 6000, 32, 192
CLASSES = {letter: index for index, letter in enumerate(ALPHABET)}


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
        self.letters = nn.Linear(CHANNELS, 2 * len(ALPHABET))  # two frames a column, or narrow letters would crowd

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        frames = self.shapes(strips)
        for block in self.context:
            frames = frames + block(frames)
        return self.letters(frames[:, :, 0].transpose(1, 2)).reshape(strips.shape[0], -1, len(ALPHABET))


class Batches(torch.utils.data.IterableDataset):
    def __iter__(self) -> Iterator[tuple[torch.Tensor, ...]]:
        rng = random.Random(0)
        cv2.setNumThreads(1)
        while True:
            images, texts = zip(*(strip(rng) for _ in range(BATCH)), strict=True)
            letters = torch.tensor([CLASSES[letter] for letter in "".join(texts)])
            yield torch.from_numpy(np.stack(images)), letters, torch.tensor(list(map(len, texts)))


def losses(network: nn.Module) -> Iterator[torch.Tensor]:
    frames = torch.full([BATCH], 2 * WIDTH // FRAME)
    for images, letters, lengths in torch.utils.data.DataLoader(Batches(), None, num_workers=1, prefetch_factor=16):
        chances = network(images[:, None] / 127.5 - 1).log_softmax(2).transpose(0, 1)
        yield nn.functional.ctc_loss(chances, letters, frames, lengths, reduction="sum", zero_infinity=True) / len(
            letters
        )


if __name__ == "__main__":
    network = Recogniser()
    fit(network, losses(network), STEPS, 0.012)
    save(nn.Sequential(network, nn.Softmax(2)), "rec", {3: "width"})
    write_json(SKIMMER / "alphabet.json", ALPHABET)
