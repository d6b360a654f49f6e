"""Trains the network that `models/general/network.py` runs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from docseam.models.general.features import general_features
from docseam.models.general.network import LIMIT, REACH, STEPS
from docseam.models.seams.pairs import Pages, feature_rows
from docseam.training.general.bundles import DrawnBundle

WIDTH, BATCH, EPOCHS = 64, 512, 2
INPUT_DROPOUT, DECAY, RATE = 0.3, 0.1, 0.004
SMOOTHING = 0.004  # some labels are wrong
AT_ONCE = 400  # bundles


class Seams(NamedTuple):
    """Bundles laid end to end, with a row for each page."""

    names: list[str]
    rows: np.ndarray
    cuts: np.ndarray
    counted: np.ndarray  # whether it has a seam before it whose label is sure
    places: np.ndarray  # how many pages its bundle has before it, and after it


def seams_of(bundles: Sequence[DrawnBundle]) -> Seams:
    """Return the features and labels of the bundles."""
    rows, places = [], []
    for start in range(0, len(bundles), AT_ONCE):
        pages = Pages([bundle.records for bundle in bundles[start : start + AT_ONCE]])
        features = general_features(pages)
        rows.append(feature_rows(features, list(features)))
        places.append(np.stack([pages.index - pages.low, pages.high - pages.index - 1], axis=1))
    cuts, sure = np.concatenate([own.starts for own in bundles]), np.concatenate([own.sure for own in bundles])
    around = np.concatenate(places)
    return Seams(list(features), np.concatenate(rows), cuts, sure & (around[:, 0] > 0), around)


class Network(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.first, self.out = nn.Linear(features, WIDTH), nn.Linear(WIDTH, 1)
        self.around = nn.Linear(WIDTH, WIDTH)
        self.context = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in STEPS)

    def forward(self, rows: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        """Return the log-odds of a cut before each page."""
        state = self.first(rows).relu()
        index, sums = torch.arange(len(rows)), nn.functional.pad(state.cumsum(0), (0, 0, 1, 0))
        low = (index - places[:, 0].clamp(max=REACH)).clamp(min=0)
        high = (index + places[:, 1].clamp(max=REACH) + 1).clamp(max=len(rows))
        state = (state + self.around((sums[high] - sums[low]) / (high - low)[:, None])).relu()
        for step, layer in zip(STEPS, self.context, strict=True):
            before, after = (
                state.roll(step, 0) * (places[:, :1] >= step),
                state.roll(-step, 0) * (places[:, 1:] >= step),
            )
            state = state + layer(torch.cat([before, state, after], 1)).relu()
        return self.out(state)[:, 0]


def fit_networks(seams: Seams, members: int, seed: int) -> dict[str, np.ndarray]:
    """Return the arrays that `network_odds` takes."""
    centre, spread = seams.rows.mean(axis=0), seams.rows.std(axis=0).clip(0.1)
    rows = torch.from_numpy(np.clip((seams.rows - centre) / spread, -LIMIT, LIMIT))
    states = [_fit(rows, seams, seed + member).state_dict() for member in range(members)]
    return {name: np.stack([own[name].numpy() for own in states]) for name in states[0]} | {
        "centre": centre,
        "spread": spread,
    }


def _fit(rows: torch.Tensor, seams: Seams, seed: int) -> Network:
    torch.manual_seed(seed)
    network, places = Network(rows.shape[1]), torch.from_numpy(seams.places)
    cuts = torch.from_numpy(seams.cuts).float().clamp(SMOOTHING, 1 - SMOOTHING)
    weights, steps = torch.from_numpy(seams.counted).float(), EPOCHS * len(rows) // BATCH + 1
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.1, anneal_strategy="linear")
    # Drawing a new mask at each step would take longer than the step.
    masks = (torch.rand(8 * BATCH, rows.shape[1]) > INPUT_DROPOUT) / (1 - INPUT_DROPOUT)
    for start, mask in zip(torch.randint(len(rows), (steps,)), torch.randint(7 * BATCH, (steps,)), strict=True):
        batch = (start + torch.arange(BATCH)) % len(rows)
        odds = network(rows[batch] * masks[mask : mask + BATCH], places[batch])
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(odds, cuts[batch], weights[batch]).backward()
        optimiser.step()
        schedule.step()
    return network
