"""What a network's convolution blocks look at when it decides (thesis, 3.4.2)."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from captum.attr import LayerGradCam
from torch import Tensor
from torch.nn import functional

from docseam.corpus.corpus import Corpus
from docseam.models.model import read_card
from docseam.models.vocabulary import Vocabulary
from docseam.models.window import windows_over
from docseam.training.networks import ImageEncoder, WindowNetwork, load_network

CUT, TYPE = 0, 1  # the network's heads
EXAMPLES = 2  # of cuts, and of seams inside a document


class Seam(NamedTuple):
    pages: list[tuple[str, int]]  # the document and page number on each side
    real_cut: bool
    real_type: str  # of the page before
    cut_chance: float
    given_type: str
    cut_heat: np.ndarray  # blocks x 2 pages x 90 x 60
    type_heat: np.ndarray  # blocks x 90 x 60, of the page before


def heat_maps(network: WindowNetwork, images: Tensor, words: Tensor, head: int) -> np.ndarray:
    """Return one window's heat as blocks x pages x rows x columns, from 0 to 1 in each block."""

    def answer(images: Tensor) -> Tensor:
        scores = network(images, words, torch.arange(len(images))[None])[head]
        return scores.amax(1) - scores.mean(1)  # softmax ignores what all scores share

    [encoder] = (part for part in network.parts if isinstance(part, ImageEncoder))
    heat = []
    for block in encoder.blocks:
        coarse = LayerGradCam(answer, block).attribute(images.float().requires_grad_(), relu_attributions=True)
        fine = functional.interpolate(coarse.detach(), images.shape[1:3], mode="bilinear")[:, 0]
        heat.append(fine / fine.max().clamp(min=1e-12))
    return torch.stack(heat).numpy()


def explain_seams(folder: Path, corpus: Corpus) -> Iterator[Seam]:
    """Yield a few cuts and a few seams that are none, in a file made of test documents of different types."""
    torch.set_num_threads(1)  # on a few pages, more threads only wait for each other
    network, card, test = load_network(folder), read_card(folder), corpus.part("test")
    chosen = test.sort_values("pages", key=lambda pages: (pages - 2).abs(), kind="stable")
    chosen = chosen.sort_values("type", key=lambda types: types.duplicated(), kind="stable")[: 2 * EXAMPLES + 1]
    kinds = dict(zip(chosen["id"], chosen["type"], strict=True))
    found = {(name, at): page for name in kinds for at, page in enumerate(corpus.pages(name), 1) if not page.blank}
    if len(found) < 2:
        return
    places, pages = list(found), list(found.values())
    images = np.stack([page.thumbnail for page in pages] + [np.full_like(pages[0].thumbnail, 255)])
    words = np.pad(Vocabulary.load(folder).vectors(pages), ((0, 1), (0, 0)))
    windows = windows_over(np.arange(len(pages)), network.context)  # padding picks the last row
    cuts = np.array([before[0] != after[0] for before, after in pairwise(places)])
    for at in (*np.flatnonzero(cuts)[:EXAMPLES], *np.flatnonzero(~cuts)[-EXAMPLES:]):
        window = torch.from_numpy(images[windows[at]]), torch.from_numpy(words[windows[at]])
        cut_scores, type_scores = network.decide(network.encode(*window)[None])
        heat, middle = partial(heat_maps, network, *window), network.context - 1
        yield Seam(
            places[at : at + 2],
            bool(cuts[at]),
            kinds[places[at][0]],
            cut_scores.softmax(1)[0, 1].item(),
            card.types[int(type_scores.argmax())] if card.types else "",
            heat(CUT)[:, middle : middle + 2],
            heat(TYPE)[:, middle],
        )
