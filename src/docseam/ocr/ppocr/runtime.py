"""OpenVINO without its usage reports, and the form in which its networks take a picture."""

import sys

import numpy as np

# OpenVINO's converter reports usage as it is imported, and has no switch. OpenVINO does without it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402

__all__ = ["as_input", "ov"]


def as_input(image: np.ndarray) -> np.ndarray:
    """Return a grey picture as a batch of one, with values from -1 to 1."""
    return image[None, None] * np.float32(2 / 255) - np.float32(1)
