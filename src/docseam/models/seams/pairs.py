"""The evidence for and against a cut before each page, for many files at once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from docseam.models.seams.cues import CUES, ENDING, LAYOUT, OPENING
from docseam.models.seams.description import DESCRIPTION, SKETCHES

Features = dict[str, np.ndarray]
NEAR, AROUND = 4, 10  # pages to each side that may count a page's number, or be its twin
COMPARED = (
    "line_height",
    "margin_left",
    "margin_right",
    "first_top",
    "spacing",
    "digits",
    "prose",
    "paper",
    "aspect",
    "size",
)


class Pages:
    """Files laid end to end."""

    def __init__(self, files: Sequence[np.ndarray]) -> None:
        records = np.frombuffer(b"".join([np.ascontiguousarray(file).data for file in files]), files[0].dtype)
        self.records = records
        self.seen = {name: np.ascontiguousarray(records["description"][name]) for name in DESCRIPTION.names or ()}
        lengths = np.array([len(file) for file in files])
        self.ends = np.cumsum(lengths)
        self.index = np.arange(len(records))
        self.low, self.high = np.repeat(self.ends - lengths, lengths), np.repeat(self.ends, lengths)
        self._outside: dict[int, np.ndarray] = {}

    @cached_property
    def features(self) -> Features:
        """Return the evidence that needs no training. `before` and `after` are the pages on a seam's two sides."""
        return _cues(self) | _numbering(self) | _likeness(self)

    @cached_property
    def looks(self) -> dict[str, np.ndarray]:
        """Return a unit vector for each of several parts of each page's picture."""
        grid = np.sqrt(self.seen["grid"].astype(np.float32))
        parts = {
            "top": grid[:, :9],
            "crown": grid[:, :4],
            "bottom": grid[:, -3:],
            "columns": grid[:, 4:-3].mean(axis=1),
        }
        return {name: unit(part.reshape(len(grid), -1), centred=True) for name, part in parts.items()}

    def has(self, step: int) -> np.ndarray:
        """Return for each page whether its file has a page `step` further."""
        return (self.index + step >= self.low) & (self.index + step < self.high)

    def at(self, values: np.ndarray, step: int, missing: float = 0) -> np.ndarray:
        """Return for each page the value of the page `step` further in its file."""
        if step not in self._outside:
            self._outside[step] = np.flatnonzero(~self.has(step))
        moved, skipped = np.empty_like(values), abs(step)  # np.roll would take five times as long on a short file
        later, earlier = slice(skipped, None), slice(max(0, len(values) - skipped))
        moved[earlier if step > 0 else later] = values[later if step > 0 else earlier]
        moved[self._outside[step]] = missing
        return moved

    def local_sum(self, values: np.ndarray, reach: int) -> np.ndarray:
        """Return for each page the sum over its file's pages within reach."""
        sums, (low, high) = np.cumulative_sum(values, axis=0, dtype=float, include_initial=True), self._around(reach)
        return sums[high] - sums[low]

    def local_mean(self, values: np.ndarray, reach: int = 15) -> np.ndarray:
        """Return for each page the mean over its file's pages within reach."""
        low, high = self._around(reach)
        return (self.local_sum(values, reach).T / (high - low)).T

    def _around(self, reach: int) -> tuple[np.ndarray, np.ndarray]:
        return np.maximum(self.low, self.index - reach), np.minimum(self.high, self.index + reach + 1)


def feature_rows(features: Features, names: Sequence[str]) -> np.ndarray:
    """Return the named features as a row for each page."""
    return np.ascontiguousarray(np.array([features[name] for name in names], np.float32).T)


def _cues(pages: Pages) -> Features:
    cues = dict(zip(CUES, pages.seen["cues"].T, strict=True))
    before = dict(zip(CUES, pages.at(pages.seen["cues"], -1).T, strict=True))
    found = {f"layout.after.{name}": cues[name] for name in LAYOUT}
    found |= {f"layout.before.{name}": before[name] for name in LAYOUT}
    found |= {f"layout.change.{name}": abs(cues[name] - before[name]) for name in COMPARED}
    found |= {f"wording.after.{name}": cues[name] for name in OPENING}
    found |= {f"wording.before.{name}": before[name] for name in ENDING}
    return found | {"wording.sentence": before["runs_on"] * cues["starts_lower"]}


def _numbering(pages: Pages) -> Features:
    number, out_of, bare = (pages.seen[name].astype(np.int32) for name in ("number", "out_of", "bare"))
    number_before, out_of_before, bare_before = (pages.at(values, -1) for values in (number, out_of, bare))
    follows = ((bare[:, :, None] == bare_before[:, None] + 1) & (bare_before[:, None] > 0)).any(axis=2)
    # A number that runs through the whole bundle is a stamp, and says nothing of its documents.
    stamped = np.maximum(pages.local_mean(follows.any(axis=1)), pages.local_mean(follows.any(axis=1), 5) - 0.15)
    own = np.where(bare > 0, bare, 999).min(axis=1) % 999
    found = {
        "one": number == 1,
        "later": number > 1,
        "follows": (number == number_before + 1) & (number_before > 0),
        "jumps": (number != number_before + 1) & (number_before > 0) & (number > 0),
        "stops": (number == 0) & (number_before > 0),
        "complete": (number_before == out_of_before) & (out_of_before > 0),
        "incomplete": number_before < out_of_before,
        "bare_one": own == 1,
        "bare_two": (own == 2) & (number != 1),
        "bare_follows": follows.any(axis=1) * np.clip(4 * (0.8 - stamped), 0, 1),
        "bare_stops": (own == 0) & (pages.at(own, -1) > 0),
        "bare_stamped": stamped,
    }
    small = np.where(number > 0, number, np.where((own < 10) & (stamped < 0.7), own, 0))
    steps = range(1, NEAR + 1)
    found["counted_start"] = sum(pages.at(small, step) == step + 1 for step in steps) > 0
    found["counted_inside"] = (
        sum((pages.at(small, step) > step + 1) & (pages.at(small, step) < 9) for step in (1, 2)) > 0
    )
    found["counted_end"] = (
        sum(pages.at(np.where(out_of > 0, out_of - number, -1), -step, -1) == step - 1 for step in steps) > 0
    )
    opening, closing = pages.seen["items"][:, :, 0], pages.at(pages.seen["items"][:, :, 1], -1)
    found["item_follows"] = ((opening == closing + 1) & (closing > 0)).any(axis=1)
    found["item_one"] = opening[:, 0] == 1
    found["item_later"] = (opening > 1).any(axis=1)
    return prefixed("numbers", found)


def _likeness(pages: Pages) -> Features:
    found: Features = {}
    for name in SKETCHES:
        best = name in ("words", "codes", "names", "references", "subsets", "styles")
        relative = name in ("words", "footer", "header", "references", "subsets", "styles")
        found |= compared(pages, name, best, relative)
    font, font_before = pages.seen["font"], pages.at(pages.seen["font"], -1)
    found["font_changes"] = (font != font_before) & (font > 0) & (font_before > 0)
    found["font_stays"] = (font == font_before) * (font > 0) * (1 - pages.local_mean(font == font_before))
    found |= {f"look_{name}": dot(look, pages.at(look, -1)) for name, look in pages.looks.items()}
    return prefixed("likeness", found)


def compared(pages: Pages, name: str, best: bool = False, relative: bool = False) -> Features:
    """Return how alike a sketch is across each seam: also at `best` over three pages, or `relative` to other seams."""
    bits = pages.seen[name]
    alike, wider, filled = _across(pages, bits, 1), _across(pages, bits, 2), bits.max(axis=1) > 0
    found = {name: alike, f"{name}_wider": wider, f"{name}_differ": (1 - alike) * (filled & pages.at(filled, -1))}
    if best:
        found[f"{name}_best"] = np.maximum.reduce([alike, wider, _across(pages, bits, 3)])
    if relative:
        found[f"{name}_here"] = alike - pages.local_mean(alike)
        found[f"{name}_drop"] = np.maximum(pages.at(alike, -1), pages.at(alike, 1)) - alike
    return found


def rarities(pages: Pages, name: str) -> Features:
    """Return how many of a sketch's rare words cross each seam.

    An attachment may share nothing with the page before it but a name from the document's first page.
    """
    rare, found = pages.seen[name], compared(pages, name, best=True)
    behind = pages.at(rare, -1) | pages.at(rare, -2) | pages.at(rare, -3)
    for reach, before in {"next": pages.at(rare, -1), "behind": behind}.items():
        beyond, chance, _ = overlap(rare, before)
        found[f"{name}_{reach}"] = np.log1p(beyond / np.sqrt(1 + chance))
    return prefixed("likeness", found)


def prefixed(kind: str, features: Features) -> Features:
    """Return the features with their kind of evidence before each name."""
    return {f"{kind}.{name}": values for name, values in features.items()}


def _across(pages: Pages, bits: np.ndarray, distance: int) -> np.ndarray:
    """For each cut, the highest likeness among the pairs of pages that lie so far apart on its two sides."""
    alike = _alike(bits, pages.at(bits, -distance))
    return np.maximum.reduce([alike, *(pages.at(alike, step) for step in range(1, distance))])


def twins(pages: Pages, first: np.ndarray) -> Features:
    """Return how alike each page's top is to its nearest twin's, and that twin's score for being a first page.

    Bundles repeat their templates: a page whose top looks like a first page's is likely one too.
    """
    tops, first = pages.looks["top"], np.where(pages.has(-1), first, 1).astype(np.float32)
    best, twin_first = np.zeros(len(tops), np.float32), np.zeros(len(tops), np.float32)
    for distance in range(1, AROUND + 1):
        back = np.zeros(len(tops), np.float32)
        back[distance:] = dot(tops[distance:], tops[:-distance])
        back *= pages.has(-distance)
        for step, alike in ((-distance, back), (distance, pages.at(back, distance))):
            twin_first = np.where(alike > best, pages.at(first, step), twin_first)
            best = np.maximum(best, alike)
    return {"twins.alike": best, "twins.first": twin_first * np.clip(4 * (best - 0.7), 0, 1)}


def _alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The cosine of two rows of sketches, less what they share by chance."""
    beyond, chance, size = overlap(first, second)
    return beyond / np.maximum(1, size - chance)


def overlap(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the bits that two rows of sketches share beyond chance, those shared by chance, and their mean size."""
    one, other, shared = (
        np.bitwise_count(bits).sum(axis=1, dtype=np.float32) for bits in (first, second, first & second)
    )
    chance = one * other / (64 * first.shape[1])
    return np.maximum(0, shared - chance), chance, np.sqrt(one * other)


def unit(rows: np.ndarray, centred: bool = False) -> np.ndarray:
    """Return the rows scaled to about length 1. A nearly empty row stays short."""
    rows = rows - rows.mean(axis=1, keepdims=True) if centred else rows
    return rows / (np.sqrt(dot(rows, rows))[:, None] + (1 if centred else 0.01))


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the dot product of each pair of rows."""
    return np.einsum("ij,ij->i", first, second)
