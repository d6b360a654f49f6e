"""Saves a trained network as an ONNX file whose convolutions run in int8."""

import io

import numpy as np
import onnx
import torch
from fitting import CEILING
from onnx import helper, numpy_helper

from docseam.ocr.ppocr.networks import SKIMMER
from docseam.ocr.ppocr.tuning import int8_reach


def save(network: torch.nn.Module, role: str, free: dict[int, str]) -> None:
    """Write the network into docseam's source. `free` names the sides of the grey input that may vary."""
    written, example = io.BytesIO(), (torch.zeros(1, 1, 32, 384),)
    options = {"input_names": ["images"], "dynamic_axes": {"images": free}, "opset_version": 13, "dynamo": False}
    torch.onnx.export(network.eval(), example, written, **options)
    model = onnx.load_from_string(written.getvalue())
    _quantise(model.graph)
    onnx.save(model, SKIMMER / f"{role}.onnx")


def _quantise(graph: onnx.GraphProto) -> None:
    tensors, nodes = {tensor.name: tensor for tensor in graph.initializer}, []

    def constant(values: np.ndarray) -> str:
        graph.initializer.append(numpy_helper.from_array(values, f"constant{len(graph.initializer)}"))
        return graph.initializer[-1].name

    byte = [constant(np.array(CEILING / 255, np.float32)), constant(np.array(0, np.uint8))]
    for node in graph.node:
        if node.op_type == "Conv" and node.input[0] != "images":  # int8 gains nothing on a single channel
            stored = tensors[node.input[1]]
            whole, steps = _rounded(numpy_helper.to_array(stored))
            stored.CopyFrom(numpy_helper.from_array(whole, stored.name))
            node.input[1] = f"{stored.name}.restored"
            inputs = [stored.name, constant(steps), constant(np.zeros(len(steps), np.int8))]
            nodes.append(helper.make_node("DequantizeLinear", inputs, [node.input[1]], axis=0))
        if node.op_type == "Clip":  # rounding to a byte clips too
            nodes.append(helper.make_node("QuantizeLinear", [node.input[0], *byte], [f"{node.name}.byte"]))
            nodes.append(helper.make_node("DequantizeLinear", [f"{node.name}.byte", *byte], node.output))
        else:
            nodes.append(node)
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer))


def _rounded(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    steps = int8_reach(weights) / 127
    return (weights / steps).round().astype(np.int8), steps.ravel()
