"""Random changes to a batch's pages, new at every step, so that a network cannot learn a small archive by heart."""

import torch
from torch import Tensor
from torch.nn import functional


def without_some_words(words: Tensor, most: float) -> Tensor:
    """Return the pages' vectors, each less a share of its words that lies between 0 and `most`."""
    share = most * torch.rand_like(words[:, :1])
    return words * (torch.rand_like(words) >= share)


def warped(ink: Tensor, most: float) -> Tensor:
    """Return the pictures, each shifted, stretched and slanted by up to `most` of half its size."""
    count, _, rows, columns = ink.shape
    across, down = (torch.linspace(-1, 1, size, device=ink.device) for size in (columns, rows))
    x, y = torch.meshgrid(across, down, indexing="xy")
    shift, stretch, slant = most * (2 * torch.rand(3, count, 1, 1, 2, device=ink.device) - 1)
    places = torch.stack([x, y], 2) * (1 + stretch) + torch.stack([y, x], 2) * slant / 3 + shift
    return functional.grid_sample(ink, places, align_corners=True)
