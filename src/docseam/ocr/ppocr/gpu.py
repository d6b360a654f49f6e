"""Runs PP-OCR's networks on a CUDA GPU, through torch."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx2pytorch import ConvertModel

from docseam.ocr.ppocr.graphs import detector_graph, recogniser_graph
from docseam.ocr.ppocr.recognition import Networks

BATCH = 16  # strips

# It warns of resizing modes that torch lacks, but PP-OCR's are torch's own.
warnings.filterwarnings("ignore", category=UserWarning, module="onnx2pytorch")


def load_networks(detector: Path, recogniser: Path, device: str) -> Networks:
    """Return the two networks, converted to torch and put on the device."""
    graph, alphabet = recogniser_graph(recogniser)
    find, read = (partial(_run, _converted(model, device), device) for model in (detector_graph(detector), graph))
    return Networks(lambda image: find([image])[0][None], read, alphabet, device)


def _converted(model: onnx.ModelProto, device: str) -> torch.nn.Module:
    network: torch.nn.Module = ConvertModel(model)
    return network.eval().to(device)


@torch.inference_mode()
def _run(network: torch.nn.Module, device: str, images: Sequence[np.ndarray]) -> list[np.ndarray]:
    """A call costs more than its sums, so images of one size go together."""
    alike = defaultdict(list)
    for index, image in enumerate(images):
        alike[image.shape].append(index)
    outputs: dict[int, np.ndarray] = {}
    for members in alike.values():
        for start in range(0, len(members), BATCH):
            some = members[start : start + BATCH]
            padded = np.resize(some, 1 << (len(some) - 1).bit_length())  # cuDNN plans anew for each shape
            pixels = torch.from_numpy(np.stack([images[index] for index in padded])).to(device)
            outputs.update(zip(some, network(pixels[:, None] / 127.5 - 1)[: len(some)].cpu().numpy(), strict=True))
    return [outputs[index] for index in range(len(images))]
