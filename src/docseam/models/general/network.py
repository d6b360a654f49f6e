"""A small network that judges each seam, and then again in the light of the seams around it."""

from collections.abc import Mapping, Sequence

import numpy as np

from docseam.models.seams.pairs import Pages

STEPS = (1, 2, 1)  # how far to each side its successive layers look
REACH = 20  # how far to each side it sums up what kind of file it is in
LIMIT = 6  # standard deviations, beyond which a feature says no more
SCALING = ("centre", "spread")  # of each feature, which the networks share
Arrays = dict[str, np.ndarray]


def network_odds(arrays: Mapping[str, np.ndarray], rows: np.ndarray, pages: Pages) -> np.ndarray:
    """Return the log-odds of a cut before each page: the mean of several networks, stacked on the first axis."""
    rows, odds = scaled(arrays, rows), np.zeros(len(rows), np.float32)
    for member in range(len(arrays["out.bias"])):

        def layer(name: str, values: np.ndarray, member: int = member) -> np.ndarray:
            return values @ arrays[f"{name}.weight"][member].T + arrays[f"{name}.bias"][member]

        state = np.maximum(layer("first", rows), 0)
        state = np.maximum(state + layer("around", pages.local_mean(state, REACH).astype(np.float32)), 0)
        for number, step in enumerate(STEPS):
            around = np.hstack([pages.at(state, -step), state, pages.at(state, step)])
            state = state + np.maximum(layer(f"context.{number}", around), 0)
        odds += layer("out", state)[:, 0]
    return odds / len(arrays["out.bias"])


def scaled(arrays: Mapping[str, np.ndarray], rows: np.ndarray) -> np.ndarray:
    """Return the features as the networks take them."""
    return np.clip((rows - arrays["centre"]) / arrays["spread"], -LIMIT, LIMIT)


def together(networks: Sequence[Arrays]) -> Arrays:
    """Return the arrays that hold all these networks, which scale their features alike."""
    first = networks[0]
    return {name: first[name] if name in SCALING else np.concatenate([own[name] for own in networks]) for name in first}
