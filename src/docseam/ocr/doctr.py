"""docTR, the thesis's engine."""

from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from docseam.errors import UsageError, require_extra
from docseam.ocr.boxed import BoxedEngine, BoxedWord
from docseam.ocr.cache import cache_folder
from docseam.ocr.device import usable_gpu, warn_of_gpu
from docseam.ocr.engine import OcrSettings
from docseam.runtime.files import read_json

REPOSITORY_FILES = ("config.json", "pytorch_model.bin")


class DocTr(BoxedEngine):
    def __init__(self, settings: OcrSettings) -> None:
        require_extra("doctr", "doctr")
        self.settings, self.device = settings, usable_gpu() or "cpu"
        self.predictor = _predictor(settings)
        try:
            self.predictor.to(self.device)
        except RuntimeError as error:
            self._leave_gpu(error)

    def boxed_lines(self, image: np.ndarray) -> list[list[BoxedWord]]:
        """Return the words of a grey image, line by line."""
        page = self._page(np.dstack([image] * 3))
        pixels = image.shape[::-1] * 2
        return [
            [
                BoxedWord(word.value, tuple((np.ravel(word.geometry) * pixels).tolist()), round(word.confidence, 3))
                for word in line.words
                if word.value.strip()
            ]
            for block in page.blocks
            for line in block.lines
        ]

    def _page(self, image: np.ndarray) -> Any:
        try:
            return self.predictor([image]).pages[0]
        except RuntimeError as error:
            self._leave_gpu(error)
        return self.predictor([image]).pages[0]

    def _leave_gpu(self, error: RuntimeError) -> None:
        """The weights are loaded anew, since a card that has failed may not give them back."""
        if self.device == "cpu":
            raise error
        warn_of_gpu(error)
        self.device, self.predictor = "cpu", _predictor(self.settings)


def _predictor(settings: OcrSettings) -> Any:
    from doctr.models import ocr_predictor

    folder = Path(settings.weights).expanduser() if settings.weights else None
    return ocr_predictor(
        _network("detection", settings.detector, folder), _network("recognition", settings.recogniser, folder)
    )


def _network(task: str, name: str, folder: Path | None) -> Any:
    """An architecture or a repository's model. With a folder, nothing is downloaded."""
    try:
        if "/" in name:
            return _from_repository(task, name, folder)
        network = _untrained(task, name)
        if folder:
            network.from_pretrained(str(_saved(name, folder)))
        else:
            _download(network)
        return network
    except Exception as error:  # torch, the hub and urllib each have errors of their own
        origin = folder or ("Hugging Face" if "/" in name else "its publisher")
        raise UsageError(
            f"docTR's {task} model {name} could not be loaded from {origin}: {' '.join(str(error).split())[:300]}. "
            "Check ocr.detector and ocr.recogniser, or set ocr.weights to a folder with ARCHITECTURE.pt for each"
        ) from error


def _untrained(task: str, architecture: str, **options: Any) -> Any:
    from doctr import models

    family = getattr(models, task)
    if architecture not in family.zoo.ARCHS:
        raise ValueError(f"{architecture} is not one of {', '.join(family.zoo.ARCHS)}")
    return getattr(family, architecture)(pretrained=False, pretrained_backbone=False, **options)


def _saved(architecture: str, folder: Path) -> Path:
    """The publisher's own files have a hash after the name."""
    found = [path for path in folder.glob("*.pt") if path.stem.partition("-")[0] == architecture]
    if len(found) != 1:
        raise ValueError(f"it must hold one {architecture}.pt or {architecture}-HASH.pt, and holds {len(found)}")
    return found[0]


def _download(network: Any) -> None:
    if not network.cfg.get("url"):  # docTR would only warn, and read with random weights
        raise ValueError("none are published")
    with FileLock(cache_folder("doctr") / "lock"):  # every worker gets here at once
        network.from_pretrained(network.cfg["url"])


def _from_repository(task: str, name: str, folder: Path | None) -> Any:
    """Not docTR's `from_hub`, which also fetches a backbone from the publisher only to overwrite it."""
    from huggingface_hub import hf_hub_download

    config, weights = (folder / name / file if folder else hf_hub_download(name, file) for file in REPOSITORY_FILES)
    saved = read_json(Path(config))
    options = {key: saved[key] for key in ("vocab", "input_shape") if task == "recognition" and key in saved}
    network = _untrained(task, saved["arch"], **options)
    network.cfg = network.cfg | {key: saved[key] for key in ("mean", "std", "input_shape") if key in saved}
    network.from_pretrained(str(weights))
    return network


load = DocTr
