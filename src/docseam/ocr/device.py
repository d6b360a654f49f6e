"""Finds a GPU to read on, at no cost to a machine that has none."""

import ctypes
import os
from importlib.util import find_spec


def usable_gpu() -> str | None:
    """A CUDA device as torch names it. Worker processes spread over the cards."""
    if not find_spec("torch") or not _driver_has_a_card():
        return None
    import torch

    return f"cuda:{os.getpid() % torch.cuda.device_count()}" if torch.cuda.is_available() else None


def _driver_has_a_card() -> bool:
    """Asked directly, since importing torch takes seconds. The driver heeds CUDA_VISIBLE_DEVICES."""
    try:
        return bool(ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False
