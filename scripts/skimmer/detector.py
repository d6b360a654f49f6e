"""Trains the skimmer's detector to imitate PP-OCR's on generated pages."""

import random
from collections.abc import Iterator

import numpy as np
import torch
from fitting import added, fit, layer
from saving import save
from sheets import sheet
from torch import nn

from docseam.ocr.engine import load_engine
from docseam.ocr.names import settings_named
from docseam.ocr.ppocr import PICKED_PIXELS
from docseam.ocr.ppocr.detection import squeezed

SHEETS, STEPS, BATCH, PATCH = 800, 5000, 16, 192
SQUARE, SAME, HALVED = (3, 3), (1, 1), (2, 2)


class Detector(nn.Module):
    """A U-Net that starts at a quarter of the size. It gives each pixel's log-odds of being in a line's core."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(layer(1, 24, (8, 8), (4, 4)), layer(24, 24, SQUARE, SAME))
        self.middle = nn.Sequential(layer(24, 48, SQUARE, HALVED), layer(48, 32, SQUARE, SAME))
        self.coarse = nn.Sequential(
            layer(32, 64, SQUARE, HALVED), layer(64, 64, SQUARE, SAME), layer(64, 32, SQUARE, SAME, 2)
        )
        self.joined = layer(32, 24, SQUARE, SAME)
        self.odds = nn.Sequential(layer(24, 24, SQUARE, SAME), nn.Conv2d(24, 16, 1), nn.PixelShuffle(4))
        self.doubled = nn.Upsample(scale_factor=2)

    def forward(self, pages: torch.Tensor) -> torch.Tensor:
        fine = self.fine(pages)
        middle = self.middle(fine)
        joined = self.joined(added(middle, self.doubled(self.coarse(middle))))
        return self.odds(added(fine, self.doubled(joined)))


def lessons(rng: random.Random) -> Iterator[np.ndarray]:
    """Each page, and PP-OCR's chance of text at its pixels, from 0 to 255."""
    teacher = load_engine(settings_named("ppocr")).networks.detector
    for _ in range(SHEETS):
        page = squeezed(sheet(rng), PICKED_PIXELS)
        yield np.stack([page, np.round(255 / (1 + np.exp(-teacher(page)[0, 0].clip(-30, 30)))).astype(np.uint8)])


def losses(network: nn.Module, rng: random.Random) -> Iterator[torch.Tensor]:
    known = list(lessons(rng))
    while True:
        patches = []
        for lesson in rng.choices(known, k=BATCH):
            top, left = (rng.randint(0, side - PATCH) for side in lesson.shape[1:])
            patches.append(lesson[:, top : top + PATCH, left : left + PATCH])
        pages, chances = (torch.from_numpy(np.stack(patches)) / 255).split(1, dim=1)
        faded = 1 - (1 - pages) * (1 - 0.6 * torch.rand(BATCH, 1, 1, 1) ** 3)
        yield nn.functional.binary_cross_entropy_with_logits(network(2 * faded - 1), chances)


if __name__ == "__main__":
    network = Detector()
    fit(network, losses(network, random.Random(0)), STEPS, 0.02)
    save(network, "det", {2: "height", 3: "width"})
