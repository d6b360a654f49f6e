"""What both networks are built from and trained with."""

from collections.abc import Iterator

import torch
from torch import nn

CEILING = 6  # of every activation, so that a byte holds it without any calibration

torch.manual_seed(0)
torch.set_num_threads(1)
torch.set_flush_denormal(True)


def layer(inputs: int, outputs: int, size: tuple[int, int], stride: tuple[int, int], spread: int = 1) -> nn.Module:
    """Return a convolution with its normalisation and activation."""
    padding = [(side - 1) // 2 * spread for side in size]
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, spread, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU6(inplace=True))


def added(one: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
    """Return the sum of two activations, which has their ceiling too."""
    return nn.functional.relu6(one + other)


def fit(network: nn.Module, losses: Iterator[torch.Tensor], steps: int, rate: float) -> None:
    """Muon at `rate` for the inner convolutions, and Adam for the rest."""
    network.to(memory_format=torch.channels_last)
    inner = [
        weights
        for weights in network.parameters()
        if weights.ndim == 4 and weights[0].numel() > 100 and weights.shape[2:] != (1, 1)
    ]
    momenta = {weights: torch.zeros_like(weights) for weights in inner}
    adam = torch.optim.Adam([weights for weights in network.parameters() if weights not in momenta])
    total = 0.0
    for step, loss in zip(range(1, steps + 1), losses, strict=False):
        pace = min(step / 50, 1, 1.4 * (1 - step / steps) + 0.005)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        adam.param_groups[0]["lr"] = 3e-3 * pace
        adam.step()
        for weights, momentum in momenta.items():
            _muon(weights, momentum, rate * pace)
        total += loss.item()
        if step % 100 == 0:
            print(f"step {step}: loss {total / 100:.4f}", flush=True)
            total = 0


@torch.no_grad()
def _muon(weights: torch.Tensor, momentum: torch.Tensor, rate: float) -> None:
    """Jordan et al., 2024. torch's own takes no convolutions, and needs bf16."""
    momentum.lerp_(weights.grad, 0.08)
    step = weights.grad.lerp(momentum, 0.92).flatten(1)
    step = step / (step.norm() + 1e-7)
    for _ in range(5):
        square = step @ step.T
        step = 3.4445 * step + (2.0315 * square @ square - 4.775 * square) @ step
    weights.mul_(1 - rate * 0.05).sub_(step.view(weights.shape), alpha=rate)
