"""The thesis's networks at split time: two ONNX graphs, one for a page and one for a window of pages."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from docseam.models.model import UNKNOWN, Card, Model, Verdict, best_two, chance_of_cuts, logit, softmax
from docseam.models.vocabulary import Vocabulary
from docseam.pages.page import THUMBNAIL, Page

ENCODER, HEAD = "encoder.onnx", "head.onnx"
PADDING = -1  # stands for a white page without text, beyond a file's ends
BATCH = 2048


def windows_over(pages: np.ndarray, context: int) -> np.ndarray:
    """Return, for each page, the `context` pages up to and with it, and the `context` after it."""
    padded = np.concatenate([np.full(context - 1, PADDING), pages, np.full(context, PADDING)])
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * context)


class WindowModel(Model):
    def __init__(self, card: Card, folder: Path) -> None:
        super().__init__(card)
        self.vocabulary = Vocabulary.load(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.encoder, self.head = (
            onnxruntime.InferenceSession(folder / name, options, ["CPUExecutionProvider"]) for name in (ENCODER, HEAD)
        )
        self.context = int(card.name[-1])
        self.padding = self._features([Page((), np.full((*THUMBNAIL[::-1], 3), 255, np.uint8), 1, 1)])
        self.record = np.dtype([("features", np.float32, self.padding.shape[1:])])

    def _features(self, pages: Sequence[Page]) -> np.ndarray:
        inputs = {
            "images": np.stack([page.thumbnail for page in pages]),
            "words": self.vocabulary.vectors(pages),
        }
        return self.encoder.run(None, {used.name: inputs[used.name] for used in self.encoder.get_inputs()})[0]

    def _encode(self, pages: Sequence[Page], records: np.ndarray) -> None:
        for start in range(0, len(pages), 32):
            records["features"][start : start + 32] = self._features(pages[start : start + 32])

    def _decide(self, files: Sequence[np.ndarray]) -> list[Verdict]:
        return [self._verdict(file["features"]) for file in files]

    def _verdict(self, features: np.ndarray) -> Verdict:
        windows = windows_over(np.arange(len(features)), self.context)
        features = np.concatenate([features, self.padding])
        batches = [
            self.head.run(None, {"windows": features[windows[start : start + BATCH]]})
            for start in range(0, len(windows), BATCH)
        ]
        cuts, types = (softmax(np.concatenate(scores)) for scores in zip(*batches, strict=True))
        start_chance = np.append(1.0, cuts[:-1, 1])
        starts = np.flatnonzero(start_chance > 0.5)
        votes = np.add.reduceat(types, starts) / np.diff(starts, append=len(types))[:, None]
        evidence = logit(np.stack([chance_of_cuts(start_chance, starts), votes.max(axis=1)], axis=1))
        named = [
            scores.argmax(axis=1) if self.card.types else np.full(len(scores), UNKNOWN) for scores in (votes, types)
        ]
        return Verdict(starts, named[0], evidence, named[1], start_chance, best_two(votes, len(self.card.types)))


load = WindowModel
