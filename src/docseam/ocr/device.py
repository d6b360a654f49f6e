"""Finds a GPU that works, at no cost to a machine that has none."""

import ctypes
import logging
import os
from importlib.util import find_spec

STUB_LIBRARY, NO_DEVICE = 34, 100  # the driver's answers where there is no card


def usable_gpu() -> str | None:
    """Return a CUDA device that works, or None. A card that is there but does not work gets a warning."""
    try:
        return tried_gpu()
    except RuntimeError as error:
        warn_of_gpu(error)
        return None


def tried_gpu() -> str | None:
    """Return a CUDA device as torch names it, or None if there is none. Raise RuntimeError if it does not work."""
    if not find_spec("torch") or (status := _driver_status()) in (STUB_LIBRARY, NO_DEVICE):
        return None
    if status:
        raise RuntimeError(f"its driver answers with CUDA error {status}")
    import torch

    if not torch.version.cuda:
        raise RuntimeError("torch was installed without CUDA")
    device = f"cuda:{os.getpid() % max(1, torch.cuda.device_count())}"  # worker processes spread over the cards
    torch.ones(1, device=device).item()  # a card may be full, taken, or too old for torch
    return device


def warn_of_gpu(error: RuntimeError) -> None:
    """Say why the work goes on without the GPU."""
    cause = str(error).strip().partition("\n")[0]
    logging.getLogger(__name__).warning("The GPU cannot be used, so the CPU takes over: %s", cause)


def _driver_status() -> int:
    """Return the driver's own answer, since importing torch takes seconds. It heeds CUDA_VISIBLE_DEVICES."""
    try:
        return int(ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1").cuInit(0))
    except OSError:
        return NO_DEVICE
