"""Alters the descriptions of a bundle's pages as scanning and assembling would."""

import random

import numpy as np

from docseam.models.seams.cues import CUES
from docseam.models.seams.details import BARE, LOOSE, NAMED, SIGNS

NUMBERED, REPRINTED = 0.25, 0.35  # the shares of bundles
TINTED_CUES = {"logo": 1, "colour": 1, "ink": 0.6}
TINTED_SIGNS = {"marks_top": 1, "marks_middle": 0.7, "marks_end": 0.7, "picture": 0.5}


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


def tint(seen: np.ndarray, rng: random.Random) -> None:
    """Print the pages on coloured stationery. Otherwise nearly all such pages would be slides, and never cut."""
    strength = rng.uniform(0.5, 1)
    for field, names, levels in (("cues", CUES, TINTED_CUES), ("signs", SIGNS, TINTED_SIGNS)):
        columns = [names.index(name) for name in levels]
        seen[field][:, columns] = np.maximum(seen[field][:, columns], strength * np.array([*levels.values()]))


def mark(seen: np.ndarray, starts: np.ndarray, rng: random.Random) -> None:
    """Do to a bundle's descriptions what assembling does: stamp numbers through it, and store its pages anew."""
    count, chance = len(seen), rng.random()
    if rng.random() < NUMBERED:
        number_pages(seen, rng.choice([1, 1, rng.randint(-3, 0), rng.randint(2, 300)]), rng)
    if rng.random() < 0.1:
        _number_documents(seen, starts, rng)
    if rng.random() < 0.1:  # a line of print on every page
        sketch, line = rng.choice([("crown", "header"), ("hem", "footer")])
        _share_bits(seen, slice(None), {sketch: 24, line: 4, "rows": 1}, rng)
    if chance < REPRINTED + 0.15:  # printed again, or redacted, by one program
        seen["traits"][:, 1:4] = np.minimum(seen["traits"][:, 1:4], 1)
    if chance < REPRINTED:
        seen["programs"], seen["subsets"] = seen["faces"], seen["styles"]
        seen["traits"][:, [0, 4, 5]] = np.minimum(seen["traits"][:, [0, 4, 5]], 1)
    if chance < 0.1:  # one OCR program's font on every page
        for name in ("font", "fonts", "styles", "subsets", "faces", "programs"):
            seen[name] = 1
    elif abs(chance - REPRINTED) < 0.03:  # each page saved by itself, with font subsets of its own
        for name in ("subsets", "programs"):
            seen[name] = np.array([[1 << rng.randrange(64)] for _ in range(count)], np.uint64)


def number_pages(seen: np.ndarray, first: int, rng: random.Random) -> None:
    """Number the pages in a row. Some have no number, or OCR misses it."""
    running = np.arange(len(seen)) + first
    kind, foot, missed = rng.choice([BARE, NAMED]), rng.random() < 0.6, rng.choice([0, 0, 0.1, 0.25])
    total = max(0, running[-1]) * (kind == NAMED and rng.random() < 0.7)
    shown = (running > 0) & (np.array([rng.random() for _ in running]) >= missed)
    seen["edge_numbers"][shown, :, -1] = np.stack(np.broadcast_arrays(running, total, kind, foot), axis=1)[shown]
    _add_outer_row(seen, shown, foot, kind == NAMED, rng)
    if kind == BARE:
        seen["stamps"][shown, int(foot), rng.randrange(3)] = 1 + running[shown]
        seen["bare"][shown] = np.stack([running, seen["bare"][:, 0]], axis=1)[shown]
    else:
        shown &= (seen["out_of"] == 0) | bool(total)
        seen["number"][shown], seen["out_of"][shown] = running[shown], total


def _add_outer_row(seen: np.ndarray, shown: np.ndarray, foot: bool, worded: bool, rng: random.Random) -> None:
    """A page's number becomes its outermost row. Pages then match there to a hair, though their documents differ."""
    cues, draws = dict(zip(CUES, seen["cues"].T, strict=True)), np.random.default_rng(rng.getrandbits(32))
    width, top = 0.1 if worded else 0.012, rng.uniform(0.9, 0.97) if foot else rng.uniform(0.02, 0.06)
    left = rng.choice([0.1, 0.5 - width / 2, 0.5 - width / 2, 0.9 - width])
    jitter = cues["ocr"][shown, None] * draws.normal(0, 0.003, (shown.sum(), 3))
    seen["edges"][shown, int(foot)] = np.array([left, left + width, top]) + jitter
    sketch, line = ("hem", "footer") if foot else ("crown", "header")
    seen[sketch][shown] &= draws.integers(0, 2**64, seen[sketch][shown].shape, np.uint64)  # one of two rows is left
    if worded:
        _share_bits(seen, shown, {sketch: rng.choice([4, 8, 30]), line: rng.choice([1, 4]), "rows": 1}, rng)
    if foot:
        cues["footer"][shown] = np.hypot(cues["footer"][shown], 1)
    else:
        cues["first_top"][shown] = top


def _share_bits(seen: np.ndarray, pages: np.ndarray | slice, counts: dict[str, int], rng: random.Random) -> None:
    """Give the pages so many new members in common in each sketch."""
    for name, bits in counts.items():
        for _ in range(bits):
            seen[name][pages, rng.randrange(4)] |= np.uint64(1 << rng.randrange(64))


def _number_documents(seen: np.ndarray, starts: np.ndarray, rng: random.Random) -> None:
    """A few documents share the number of the one before, as attachments may, and OCR misses a few stamps."""
    stamped = starts & (np.array([rng.random() for _ in starts]) < 0.93)
    numbers = stamped.cumsum() + rng.choice([0, rng.randint(1, 200), rng.randint(1000, 10**6)])
    shown = (stamped | (rng.random() < 0.6)) & (np.array([rng.random() for _ in starts]) < 0.96)
    foot = rng.random() < 0.4
    seen["stamps"][shown, int(foot), rng.choice([0, 2, 2, 2])] = 1 + numbers[shown]
    if numbers[-1] < 1000:
        row = np.stack(np.broadcast_arrays(numbers, 0, rng.choice([BARE, LOOSE]), foot), axis=1)
        seen["edge_numbers"][shown, :, -2] = row[shown]
