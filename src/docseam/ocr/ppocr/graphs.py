"""Rewrites PP-OCR's ONNX graphs for speed on any device: grey input, lower lines and a Latin alphabet."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from docseam.errors import UsageError
from docseam.ocr.ppocr.recognition import HEIGHT

BEYOND_LATIN = "€‘’“”„–—•™"


def detector_graph(path: Path) -> onnx.ModelProto:
    """Return the network that finds lines, which gives log-odds for each pixel."""
    model = _for_grey(path, "Sigmoid")
    model.graph.node[-1].op_type = "Identity"  # the last sigmoid is a tenth of the time; log-odds will do
    return model


def recogniser_graph(path: Path, latin: bool = True) -> tuple[onnx.ModelProto, list[str]]:
    """Return the network and its alphabet, which is cut to Latin letters and common signs unless told not to."""
    model = _for_grey(path, "Softmax")
    listed = {entry.key: entry.value for entry in model.metadata_props}.get("character")
    if listed is None:
        raise UsageError(f"ocr.weights: {path} does not list its characters; use RapidOCR's ONNX files")
    alphabet = ["", *listed.splitlines(), " "]
    if latin:
        kept = [index for index, letter in enumerate(alphabet) if letter < "\u0250" or letter in BEYOND_LATIN]
    else:  # Greek letters without their accents are there for formulas, and would leave holes in every word
        kept = [index for index, letter in enumerate(alphabet) if not "\u0370" <= letter < "\u0400"]
        kept = list(range(len(alphabet))) if "ά" in alphabet else kept
    for tensor in model.graph.initializer:
        if tensor.dims and tensor.dims[-1] == len(alphabet):
            _edit(tensor, lambda values: values[..., kept])
    for pool in (node for node in model.graph.node if node.op_type == "AveragePool"):
        for attribute in pool.attribute:
            if attribute.name in ("kernel_shape", "strides"):
                attribute.ints[0] = HEIGHT // 16  # it pools away the rows that are left
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_value = HEIGHT
    model.graph.output[0].type.tensor_type.shape.dim[2].dim_value = len(kept)
    return model, [alphabet[index] for index in kept]


def _edit(tensor: onnx.TensorProto, change: Callable[[np.ndarray], np.ndarray]) -> None:
    tensor.CopyFrom(numpy_helper.from_array(change(numpy_helper.to_array(tensor)), tensor.name))


def _for_grey(path: Path, last_step: str) -> onnx.ModelProto:
    wrong = UsageError(f"ocr.weights: {path} is not the PP-OCR network that its name says; use RapidOCR's ONNX files")
    try:
        model = onnx.load(path)
        first = next(node for node in model.graph.node if node.op_type == "Conv")
        weights = next(tensor for tensor in model.graph.initializer if tensor.name == first.input[1])
    except Exception as error:  # protobuf's own, or a graph of another kind
        raise wrong from error
    if next(node.op_type for node in reversed(model.graph.node) if node.op_type != "Identity") != last_step:
        raise wrong
    _edit(weights, lambda values: values.sum(axis=1, keepdims=True))
    model.graph.input[0].type.tensor_type.shape.dim[1].dim_value = 1
    del model.graph.value_info[:]
    return model
