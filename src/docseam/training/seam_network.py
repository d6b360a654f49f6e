"""Trains the network that `models/general/network.py` runs, for `general` and for `stream`."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from docseam.models.general.network import REACH, STEPS, Arrays, scaled
from docseam.models.seams.pairs import Pages

WIDTH, BATCH = 80, 512
DECAY = 0.3
SMOOTHING = 0.004  # some labels are wrong


class Seams(NamedTuple):
    """Bundles laid end to end, with a row for each page."""

    rows: np.ndarray
    cuts: np.ndarray
    counted: np.ndarray  # whether it has a seam before it that is to be learnt
    places: np.ndarray  # as `places_of` gives them


class Schedule(NamedTuple):
    steps: int
    rate: float  # at its peak
    dropout: float  # of the features


def places_of(pages: Pages) -> np.ndarray:
    """Return for each page how many pages its bundle has before it, and after it."""
    return np.stack([pages.index - pages.low, pages.high - pages.index - 1], axis=1)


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


def scaling_of(rows: np.ndarray) -> Arrays:
    """Return the `centre` and the `spread` of each feature."""
    return {"centre": rows.mean(axis=0), "spread": rows.std(axis=0).clip(0.1)}


def fit_network(seams: Seams, scaling: Arrays, schedule: Schedule, seed: int, start: Arrays | None = None) -> Arrays:
    """Return one network as `network_odds` takes it. It starts at random, or as one of those in `start`."""
    torch.manual_seed(seed)
    rows, places = torch.from_numpy(scaled(scaling, seams.rows)), torch.from_numpy(seams.places)
    network, (steps, rate, dropout) = Network(rows.shape[1]), schedule
    if start:
        member = seed % len(start["out.bias"])
        network.load_state_dict({name: torch.from_numpy(start[name][member]) for name in network.state_dict()})
    cuts = torch.from_numpy(seams.cuts).float().clamp(SMOOTHING, 1 - SMOOTHING)
    weights = torch.from_numpy(seams.counted).float()
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=DECAY, fused=True)
    falling = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1, anneal_strategy="linear")
    # Drawing a new mask at each step would take longer than the step.
    masks = (torch.rand(8 * BATCH, rows.shape[1]) > dropout) / (1 - dropout)
    for first, mask in zip(torch.randint(len(rows), (steps,)), torch.randint(7 * BATCH, (steps,)), strict=True):
        batch = (first + torch.arange(BATCH)) % len(rows)
        odds = network(rows[batch] * masks[mask : mask + BATCH], places[batch])
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(odds, cuts[batch], weights[batch]).backward()
        optimiser.step()
        falling.step()
    return {name: own.numpy()[None] for name, own in network.state_dict().items()} | scaling
