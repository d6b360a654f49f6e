"""Runs the networks on the CPU. PP-OCR's published ONNX files are tuned first, once for each machine."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from docseam.ocr.cache import cache_folder
from docseam.ocr.ppocr.detection import Network
from docseam.ocr.ppocr.recognition import Networks
from docseam.ocr.ppocr.runtime import as_input, ov
from docseam.runtime.files import digest, folder_digest, read_json, write_json

SKIMMER = Path(__file__).with_name("skimmer")


def load_networks(detector: Path, recogniser: Path, precision: str) -> Networks:
    """Return the large networks, from the cache if they have been tuned on this machine."""
    core = ov.Core()
    int8 = precision == "auto" and np._core._multiarray_umath.__cpu_features__.get("AVX2")  # type: ignore[attr-defined]
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime) for path in (detector, recogniser)]
    key = digest(stamps, int8, ov.get_version(), folder_digest(Path(__file__).parent, "*.py"))
    folder = cache_folder(f"ppocr/{key[:16]}")
    with FileLock(folder / "lock"):
        if not (folder / "alphabet.json").exists():
            from docseam.ocr.ppocr.tuning import tuned_detector, tuned_recogniser

            network, alphabet = tuned_recogniser(core, recogniser, int8)
            ov.save_model(network, folder / "rec.xml", compress_to_fp16=False)
            ov.save_model(tuned_detector(core, detector, int8), folder / "det.xml", compress_to_fp16=False)
            write_json(folder / "alphabet.json", alphabet)
    return _networks(core, folder, "xml", precision)


def load_skimmer(precision: str) -> Networks:
    """Return two small networks of the same shapes as PP-OCR's, made by scripts/skimmer."""
    return _networks(ov.Core(), SKIMMER, "onnx", precision)._replace(wary=True)


def with_every_letter(networks: Networks, recogniser: Path, precision: str) -> Networks:
    """Return the networks with a recogniser that has its whole alphabet. Few pages need it, so it is not tuned."""
    from docseam.ocr.ppocr.graphs import recogniser_graph

    core, (graph, alphabet) = ov.Core(), recogniser_graph(recogniser, latin=False)
    network = _runner(core, core.read_model(graph.SerializeToString()), precision)
    return networks._replace(recogniser=partial(_each_strip, network), alphabet=alphabet)


def _networks(core: Any, folder: Path, suffix: str, precision: str) -> Networks:
    det, rec = (_runner(core, folder / f"{role}.{suffix}", precision) for role in ("det", "rec"))
    return Networks(det, partial(_each_strip, rec), read_json(folder / "alphabet.json"), "cpu")


def _each_strip(network: Network, strips: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Strips are read lazily, since each answer overwrites the last."""
    return (network(strip)[0] for strip in strips)


def _runner(core: Any, model: Any, precision: str) -> Network:
    """Compiled at its first use: a clean scan needs neither of the large networks."""
    abilities = core.get_property("CPU", "OPTIMIZATION_CAPABILITIES") if precision == "auto" else []
    config = {
        "INFERENCE_NUM_THREADS": 1,
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_PRECISION_HINT": "bf16" if "BF16" in abilities else "f32",
    }
    request = cache(lambda: core.compile_model(model, "CPU", config).create_infer_request())
    return lambda image: request().infer(as_input(image), share_inputs=True, share_outputs=True)[0]
