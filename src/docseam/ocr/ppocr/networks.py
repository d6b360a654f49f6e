"""Runs the networks on the CPU. Each is tuned and compiled at its first use on a machine, and then kept."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from docseam.ocr.cache import cache_folder
from docseam.ocr.ppocr.detection import Network
from docseam.ocr.ppocr.recognition import Networks
from docseam.ocr.ppocr.runtime import as_input, ov
from docseam.runtime.files import digest, folder_digest, read_json, replacing

SKIMMER = Path(__file__).with_name("skimmer")


def load_networks(detector: Path, recogniser: Path, precision: str) -> Networks:
    """Return the large networks."""

    def tuned() -> Any:
        from docseam.ocr.ppocr.tuning import tuned_detector

        return tuned_detector(_core(), detector, _has_int8(precision))

    return Networks(_runner(detector, "detector", precision, tuned), *_recogniser(recogniser, precision, True), "cpu")


def load_skimmer(precision: str) -> Networks:
    """Return two small networks of the same shapes as PP-OCR's, made by scripts/skimmer."""
    det, rec = (
        _runner(path, "skimmer", precision, partial(_core().read_model, path))
        for path in (SKIMMER / "det.onnx", SKIMMER / "rec.onnx")
    )
    return Networks(det, partial(_each_strip, rec), read_json(SKIMMER / "alphabet.json"), "cpu", stretch=1, wary=True)


def with_every_letter(networks: Networks, recogniser: Path, precision: str) -> Networks:
    """Return the networks with a recogniser that has its whole alphabet."""
    return Networks(networks.detector, *_recogniser(recogniser, precision, False), networks.device)


def _recogniser(path: Path, precision: str, latin: bool) -> tuple[Callable[..., Iterator[np.ndarray]], list[str]]:
    def tuned() -> Any:
        from docseam.ocr.ppocr.tuning import tuned_recogniser

        # The specimens that int8 is measured on are Latin.
        return tuned_recogniser(_core(), path, latin, latin and _has_int8(precision))

    def alphabet() -> bytes:
        from docseam.ocr.ppocr.graphs import recogniser_graph

        return json.dumps(recogniser_graph(path, latin)[1]).encode()

    role = "latin" if latin else "any-script"
    letters = json.loads(_kept(path, f"{role}-alphabet", alphabet))
    return partial(_each_strip, _runner(path, role, precision, tuned)), letters


def _each_strip(network: Network, strips: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """Strips are read lazily, since each answer overwrites the last."""
    return (network(strip)[0] for strip in strips)


def _runner(path: Path, role: str, precision: str, model: Callable[[], Any]) -> Network:
    """Return a network that is loaded at its first use: a clean scan needs neither of the large ones."""
    bf16 = precision == "auto" and "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    config = {
        "INFERENCE_NUM_THREADS": 1,
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_PRECISION_HINT": "bf16" if bf16 else "f32",
    }

    def compiled() -> bytes:
        written = io.BytesIO()
        _core().compile_model(model(), "CPU", config).export_model(written)
        return written.getvalue()

    @cache
    def request() -> Any:
        stored = io.BytesIO(_kept(path, f"{role}-{precision}", compiled))
        return _core().import_model(stored, "CPU", config).create_infer_request()

    return lambda image: request().infer(as_input(image), share_inputs=True, share_outputs=True)[0]


def _kept(source: Path, name: str, make: Callable[[], bytes]) -> bytes:
    """Return what `make` makes of a file, from the cache if this code has made it for this kind of processor."""
    key = digest(str(source), source.stat().st_size, source.stat().st_mtime, _makers())
    kept = cache_folder(f"ppocr/{key[:16]}") / name
    if not kept.exists():
        from filelock import FileLock

        with FileLock(kept.with_suffix(".lock")):
            if not kept.exists():
                with replacing(kept) as draft:
                    draft.write_bytes(make())
    return kept.read_bytes()


@cache
def _makers() -> str:
    return digest(_features(), ov.get_version(), folder_digest(Path(__file__).parent, "*.py"))


def _has_int8(precision: str) -> bool:
    return precision == "auto" and _features().get("AVX2", False)


def _features() -> dict[str, bool]:
    return np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]


@cache
def _core() -> Any:
    return ov.Core()
