"""Training bundles: real ones in their real order, and single files joined as offices join them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docseam.models.general import RECORD
from docseam.models.seams.cues import CUES
from docseam.models.seams.details import BARE, NAMED
from docseam.training.general.examples import File

REAL, RUN, OFFICE, MIXED, ALONE = "real", "run", "office", "mixed", "alone"
KINDS = {REAL: 30, RUN: 18, OFFICE: 30, MIXED: 16, ALONE: 12}  # how often each is drawn
MOST_PAGES = 50


class Bundle(NamedTuple):
    records: np.ndarray
    starts: np.ndarray  # for each page, whether it starts a document
    sure: np.ndarray  # and whether that label is beyond doubt


def draw_bundles(files: Sequence[File], descriptions: np.ndarray, pages: int, rng: random.Random) -> list[Bundle]:
    """Return bundles with about so many pages in all. An organisation counts by the root of its size."""
    offices, real = defaultdict(list), defaultdict(list)
    for file in files:
        offices[file.source.organisation].append(file)
        if file.starts.sum() > 1:
            real[file.source.organisation].append(file)

    def office(among: dict[str, list[File]]) -> list[File]:
        return rng.choices(
            list(among.values()), [sum(len(file.read) for file in own) ** 0.5 for own in among.values()]
        )[0]

    bundles, count = [], 0
    while count < pages:
        [kind], size = rng.choices(list(KINDS), list(KINDS.values())), rng.randint(2, 10)
        own = office(real if kind == REAL and real else offices)
        if kind in (REAL, ALONE):
            members = rng.choices(own, [len(file.read) ** 0.5 for file in own])
        elif kind == RUN:
            first = rng.randrange(len(own))
            members = own[first : first + size]
        elif kind == OFFICE:
            members = rng.sample(own, min(size, len(own)))
        else:
            members = [rng.choice(office(offices)) for _ in range(size)]
        lengths = np.cumsum([len(file.read) for file in members])
        bundles.append(_delivered(members[: max(2, lengths.searchsorted(MOST_PAGES))], descriptions, rng))
        count += len(bundles[-1].starts)
    return bundles


def _delivered(files: Sequence[File], descriptions: np.ndarray, rng: random.Random) -> Bundle:
    [scanned] = rng.choices([0, 0.3, 1], [6, 1, 3])
    rows = np.concatenate([file.scanned if rng.random() < scanned else file.read for file in files])
    seen = descriptions[rows]
    if scanned == 1:
        one_scanner(seen, rng)
    mark(seen, rng)
    starts, sure = (np.concatenate([getattr(file, name) for file in files]) for name in ("starts", "sure"))
    return Bundle(seen.view(RECORD), starts, sure)


def one_scanner(seen: np.ndarray, rng: random.Random) -> None:
    """Give the pages one paper and one way of being stored, so that these cannot give the cuts away."""
    cues = dict(zip(CUES, seen["cues"].T, strict=True))
    seen["traits"], seen["faces"], seen["programs"] = [1, 1, 0, 1, 1, 1], 0, 0
    for name in ("font", "fonts", "styles", "subsets"):
        seen[name] = 0
    cues["paper"][:], cues["size"][:] = rng.choice([1, 1, rng.uniform(0.85, 1)]), rng.gauss(0, 0.05)
    cues["aspect"][:] = np.sign(cues["aspect"]) * rng.choice([0.258, 0.347])  # letter or A4
    if rng.random() < 0.6:
        cues["colour"][:] = 0
    if rng.random() < 0.3:  # it crops each page
        seen["traits"][:, [0, 5]] = np.arange(1, len(seen) + 1)[:, None]
        for name in ("size", "aspect"):
            cues[name] += [rng.gauss(0, 0.006) for _ in seen]


def mark(seen: np.ndarray, rng: random.Random) -> None:
    """Do to a bundle's descriptions what assembling does: stamp numbers through it, and store its pages anew."""
    count, chance = len(seen), rng.random()
    if rng.random() < 0.2:
        _number(seen, rng)
    if rng.random() < 0.1:  # a line of print on every page
        sketch, line = rng.choice([("crown", "header"), ("hem", "footer")])
        for name, bits in ((sketch, 24), (line, 4), ("rows", 1)):
            for _ in range(bits):
                seen[name][:, rng.randrange(4)] |= np.uint64(1 << rng.randrange(64))
    if chance < 0.4:  # printed again, or redacted, by one program
        seen["traits"][:, 1:4] = np.minimum(seen["traits"][:, 1:4], 1)
    if chance < 0.25:
        seen["programs"], seen["subsets"] = seen["faces"], seen["styles"]
        seen["traits"][:, [0, 4, 5]] = np.minimum(seen["traits"][:, [0, 4, 5]], 1)
    if chance < 0.1:  # one OCR program's font on every page
        for name in ("font", "fonts", "styles", "subsets", "faces", "programs"):
            seen[name] = 1
    elif 0.22 < chance < 0.28:  # each page saved by itself, with font subsets of its own
        for name in ("subsets", "programs"):
            seen[name] = np.array([[1 << rng.randrange(64)] for _ in range(count)], np.uint64)


def _number(seen: np.ndarray, rng: random.Random) -> None:
    running = np.arange(len(seen)) + rng.choice([1, 1, rng.randint(2, 300)])
    kind, foot = rng.choice([BARE, NAMED]), rng.random() < 0.6
    total = running[-1] * (kind == NAMED and rng.random() < 0.7)
    seen["edge_numbers"][:, :, -1] = np.stack(np.broadcast_arrays(running, total, kind, foot), axis=1)
    if kind == BARE:
        seen["bare"] = np.stack([running, seen["bare"][:, 0]], axis=1)
    else:
        shown = (seen["out_of"] == 0) | bool(total)
        seen["number"][shown], seen["out_of"][shown] = running[shown], total
