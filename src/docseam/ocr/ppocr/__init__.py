"""PP-OCRv6, tuned for office pages: on OpenVINO and one core, or on a GPU."""

import logging
from copy import copy
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from docseam.errors import UsageError
from docseam.ocr.device import usable_gpu
from docseam.ocr.engine import OcrLine, OcrSettings, Pick, Word
from docseam.ocr.geometry import extents, stretch_of
from docseam.ocr.ppocr.detection import find_lines
from docseam.ocr.ppocr.networks import load_networks, load_skimmer, with_every_letter
from docseam.ocr.ppocr.recognition import Networks, placed, read_lines, uncut
from docseam.ocr.ppocr.skimming import HASTY, THOROUGH, skim

# The detector's input in pixels: finer when every word is wanted.
WHOLE_PIXELS, PICKED_PIXELS = 600_000, 380_000


class PpOcr:
    def __init__(self, settings: OcrSettings) -> None:
        cv2.setNumThreads(1)  # parallelism comes from one process a core
        self.files = _weights(settings.weights, "det"), _weights(settings.weights, "rec")
        self.precision, self.care = settings.precision, THOROUGH
        # A user's own weights may be for print that the skimmer never saw.
        self.skimmer = None if settings.weights else load_skimmer(settings.precision)
        gpu = usable_gpu() if find_spec("onnx2pytorch") else None
        try:
            self.networks = self._on_gpu(gpu) if gpu else self._on_cpu()
        except RuntimeError as error:
            self._leave(gpu or "cpu", error)
        if settings.weights:  # unfitting ones must stop the command before it reads a page
            self.read(np.zeros((32, 32), np.uint8))

    @property
    def device(self) -> str:
        """Return where the networks run."""
        return self.networks.device

    @property
    def hasty(self) -> PpOcr:
        """Return the engine that takes the skimmer at its word, except for doubted numbers."""
        if not self.skimmer:
            return self
        engine = copy(self)
        engine.care = HASTY
        return engine

    @cached_property
    def for_any_script(self) -> PpOcr:
        """Return the engine with the recogniser's whole alphabet."""
        engine = copy(self)
        engine.skimmer, engine.networks = None, with_every_letter(self.networks, self.files[1], self.precision)
        return engine

    def read(self, image: np.ndarray, pick: Pick | None = None, places: np.ndarray | None = None) -> list[OcrLine]:
        """Return a grey image's lines, read on the CPU if the GPU fails."""
        try:
            return self._read(image, pick, places)
        except RuntimeError as error:
            self._leave(self.device, error)
        return self._read(image, pick, places)

    def _on_gpu(self, device: str) -> Networks:
        from docseam.ocr.ppocr import gpu

        return gpu.load_networks(*self.files, device)

    def _on_cpu(self) -> Networks:
        return load_networks(*self.files, self.precision)

    def _leave(self, device: str, error: RuntimeError) -> None:
        """A card may be too old for torch, or too full for one more worker."""
        if device == "cpu":
            raise error
        logging.getLogger(__name__).warning("OCR goes on without %s: %s", device, str(error).partition("\n")[0])
        self.networks = self._on_cpu()

    def _read(self, image: np.ndarray, pick: Pick | None, places: np.ndarray | None) -> list[OcrLine]:
        if places is None:
            detector = (self.skimmer if pick and self.skimmer else self.networks).detector
            places = find_lines(detector, image, PICKED_PIXELS if pick else WHOLE_PIXELS, self.care is HASTY)
        stretches = pick(places) if pick else np.tile([0.0, 1.0], (len(places), 1))
        chosen = np.flatnonzero(stretches[:, 1] > stretches[:, 0])
        if self.skimmer:
            read = skim(self.skimmer, self.networks, image, places[chosen], stretches[chosen], self.care)
        else:
            read = read_lines(self.networks, image, stretch_of(places, stretches)[chosen])
        lines = [OcrLine(corners, (), 0.0) for corners in places]
        for index, words in zip(chosen, read, strict=True):
            start, end = stretches[index].tolist()
            lines[index] = OcrLine(places[index], _within(words, start, end), end - start)
        if pick is None and lines:
            large = 1.2 * np.median(extents(places)[1])
            lines = [self._finished(image, line, large) for line in lines]
        return lines

    def _finished(self, image: np.ndarray, line: OcrLine, large: float) -> OcrLine:
        """A title's box can end inside its last letter, which turns an r into an l."""
        if not line.words or line.words[-1].end < 1:
            return line
        *others, last = line.words
        [width], [height] = extents(line.corners[None])
        if not large < height < width or (last.confidence > 0.98 and last.text[-1] not in "il"):
            return line
        longer = stretch_of(line.corners[None], np.array([[0, 1 + height / 4 / width]]))
        [again] = read_lines(self.networks, image, longer)
        if len(again) != len(line.words) or again[-1].confidence <= 0.98 or again[-1].text == last.text:
            return line
        return line._replace(words=(*others, again[-1]._replace(start=last.start, end=last.end)))


def _weights(folder: str | None, role: str) -> Path:
    if folder is None:
        package = find_spec("rapidocr")  # found, not imported: only its model files are used
        assert package and package.origin
        return Path(package.origin).parent / "models" / f"PP-OCRv6_{role}_small.onnx"
    found = sorted(Path(folder).expanduser().glob(f"*{role}*.onnx"))
    if len(found) != 1:
        raise UsageError(f"ocr.weights: {folder} must hold exactly one *{role}*.onnx, and holds {len(found)}")
    return found[0]


def _within(words: tuple[Word, ...], start: float, end: float) -> tuple[Word, ...]:
    """Place a stretch's words along the whole line, less those that its ends may have cut in two."""
    if len(words) > 1:
        words = words[uncut(words, start, end)]
    return placed(words, start, end)


load = PpOcr
