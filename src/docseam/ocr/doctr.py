"""docTR, the thesis's engine. It always finds and reads the whole page."""

from pathlib import Path
from typing import Any

import numpy as np

from docseam.errors import UsageError, require_extra
from docseam.ocr.engine import OcrLine, OcrSettings, Pick, Word
from docseam.ocr.geometry import corners_of


class DocTr:
    def __init__(self, settings: OcrSettings) -> None:
        require_extra("doctr", "doctr")
        import torch
        from doctr import models

        torch.set_num_threads(1)
        self.predictor = models.ocr_predictor(
            _network(models.detection, settings.detector, settings.weights),
            _network(models.recognition, settings.recogniser, settings.weights),
        ).to("cuda" if torch.cuda.is_available() else "cpu")

    def read(self, image: np.ndarray, pick: Pick | None = None, places: np.ndarray | None = None) -> list[OcrLine]:
        page = self.predictor([np.dstack([image] * 3)]).pages[0]
        return [_line(line, image.shape) for block in page.blocks for line in block.lines]


def _line(line: Any, shape: tuple[int, ...]) -> OcrLine:
    (left, _), (right, _) = line.geometry
    words = tuple(
        Word(
            word.value,
            *(float((x - left) / (right - left)) for x, _ in word.geometry),
            float(word.confidence),
        )
        for word in line.words
    )
    return OcrLine(corners_of(np.array(line.geometry) * shape[::-1])[0], words)


def _network(family: Any, name: str, folder: str | None) -> Any:
    """An architecture with weights from the folder or its publisher, or a Hugging Face repository's model."""
    from doctr.models import from_hub

    if "/" not in name and not callable(getattr(family, name, None)):
        raise UsageError(f"docTR has no architecture named {name!r} in {family.__name__}")
    path = Path(folder).expanduser() / f"{name}.pt" if folder and "/" not in name else None
    try:
        if "/" in name:
            return from_hub(name)
        network = getattr(family, name)(pretrained=path is None, pretrained_backbone=False)
        if path:
            network.from_pretrained(str(path))
        return network
    except Exception as error:
        raise UsageError(
            f"docTR's weights for {name} could not be loaded from {path or 'the network'}: {error}. "
            "Set ocr.weights to a folder that holds ARCHITECTURE.pt for the detector and the recogniser"
        ) from error


load = DocTr
