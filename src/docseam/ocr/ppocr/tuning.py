"""Prepares PP-OCR's networks for OpenVINO, with int8 sums where they are safe."""

import random
import string
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from docseam.ocr.ppocr.graphs import detector_graph, recogniser_graph
from docseam.ocr.ppocr.recognition import HEIGHT
from docseam.ocr.ppocr.runtime import as_input, ov

NARROWEST_INT8 = 48  # channels


def tuned_detector(core: Any, path: Path, int8: bool) -> Any:
    """Return the detector as an OpenVINO model."""
    network = core.read_model(detector_graph(path).SerializeToString())
    if int8:
        _quantise(core, network, [_specimen(seed, (512, 640), (7, 22)) for seed in range(6)])
    return network


def tuned_recogniser(core: Any, path: Path, latin: bool, int8: bool) -> Any:
    """Return the recogniser as an OpenVINO model."""
    network = core.read_model(recogniser_graph(path, latin)[0].SerializeToString())
    if int8:
        _quantise(core, network, [_specimen(seed, (640, HEIGHT), (20, 30)) for seed in range(24)])
    return network


def _specimen(seed: int, size: tuple[int, int], letter_heights: tuple[int, int]) -> np.ndarray:
    """Random print, on which the range of each channel is measured."""
    rng = random.Random(seed)
    sheet, top = Image.new("L", size, rng.choice([255, 255, 220])), 0
    while top < size[1] - letter_heights[0]:
        height = rng.randint(*letter_heights)
        letters = rng.choice([string.ascii_lowercase * 3, string.ascii_uppercase, string.digits])
        text = "".join(rng.choices(letters + string.ascii_letters + ".,:-/()" + " " * 20, k=rng.randint(30, 120)))
        font, ink = ImageFont.load_default(height), rng.choice([0, 0, 90])
        ImageDraw.Draw(sheet).text((4, top), text, ink, font, stroke_width=int(height > 15 and seed % 3 == 0))
        top += round(height * rng.uniform(1.2, 2.5))
    image = np.asarray(sheet)
    if seed % 4 == 1:
        return cv2.threshold(image, 170, 255, cv2.THRESH_BINARY)[1]
    return cv2.GaussianBlur(image, (0, 0), 0.04 * letter_heights[0]) if seed % 4 == 2 else image


def _quantise(core: Any, network: Any, specimens: list[np.ndarray]) -> None:
    """Run the wide 1x1 convolutions, which are most of the work, in int8.

    A few channels are far larger than the rest, which ruins plain quantisation. So half of each channel's
    scale first moves from the activations into the weights (SmoothQuant; Xiao et al., 2023).
    """
    ops = ov.opset13
    layers = [node for node in network.get_ordered_ops() if _is_wide_pointwise(node)]
    probe = ov.Model([layer.input_value(0) for layer in layers], network.get_parameters())
    run = core.compile_model(probe, "CPU", {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1})
    seen = [
        [(values.min(axis=(0, 2, 3)), values.max(axis=(0, 2, 3))) for values in run(as_input(image)).to_tuple()]
        for image in specimens
    ]

    def rounded(values: Any, low: Any, high: Any, levels: int) -> Any:
        limits = [ops.constant(np.asarray(limit, np.float32)) for limit in (low, high, low, high)]
        return ops.fake_quantize(values, *limits, levels).output(0)

    for layer, ranges in zip(layers, zip(*seen, strict=True), strict=True):
        low, high = np.min(ranges, axis=(0, 1), initial=0), np.max(ranges, axis=(0, 1), initial=0)
        weights = layer.input_value(1).get_node().get_data()
        moved = np.sqrt(np.maximum(high, -low).clip(1e-3) / np.abs(weights).max(axis=(0, 2, 3)).clip(1e-5))
        step = ((high / moved).max() - (low / moved).min()) / 255
        floor = round((low / moved).min() / step) * step
        moved = moved[None, :, None, None].astype(np.float32)
        smoothed = ops.multiply(layer.input_value(0), ops.constant(1 / moved))
        layer.input(0).replace_source_output(rounded(smoothed, floor, floor + 255 * step, 256))
        weights = weights * moved
        reach = int8_reach(weights)
        layer.input(1).replace_source_output(rounded(ops.constant(weights), -reach, reach, 255))


def int8_reach(weights: np.ndarray) -> np.ndarray:
    """Return for each filter of a convolution the weight that 127 may stand for."""
    # Without VNNI, the products of two neighbouring channels are added in 16 bits, so they share the range.
    extremes = np.concatenate([weights, weights[:, 0::2] + weights[:, 1::2]], axis=1)
    return np.abs(extremes).max(axis=(1, 2, 3), keepdims=True).clip(1e-8)


def _is_wide_pointwise(node: Any) -> bool:
    if node.get_type_name() != "Convolution" or node.get_input_partial_shape(0)[3].is_static:
        return False
    outputs, inputs, height, width = node.get_input_shape(1)
    return bool(height == width == 1 and min(outputs, inputs) >= NARROWEST_INT8 and outputs % 48 == inputs % 2 == 0)
