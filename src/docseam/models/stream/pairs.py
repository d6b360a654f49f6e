"""The evidence for and against a cut before each page, for many files at once."""

from collections.abc import Sequence

import numpy as np

from docseam.models.stream.cues import CUES, ENDING, LAYOUT, OPENING
from docseam.models.stream.description import DESCRIPTION, SKETCHES

Features = dict[str, np.ndarray]
FIRST, LAST, UNTYPED, BY_TYPE = 0, 1, 2, slice(3, None)  # in a record's scores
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


def record_type(types: int) -> np.dtype:
    return np.dtype([("description", DESCRIPTION), ("scores", np.float32, 3 + 3 * max(2, types))])


def by_type(scores: np.ndarray) -> list[np.ndarray]:
    """Views of each page's scores for being of a type, for opening a document of that type, and for ending one."""
    return np.split(scores[:, BY_TYPE], 3, axis=1)


class Pages:
    """Files laid end to end."""

    def __init__(self, files: Sequence[np.ndarray]) -> None:
        records = np.frombuffer(b"".join([np.ascontiguousarray(file).data for file in files]), files[0].dtype)
        self.seen = {name: np.ascontiguousarray(records["description"][name]) for name in DESCRIPTION.names or ()}
        self.scores = np.ascontiguousarray(records["scores"])
        self.types = by_type(self.scores)[0]
        self.familiarity = np.maximum(self.types.max(axis=1), self.scores[:, UNTYPED])
        lengths = np.array([len(file) for file in files])
        self.ends = np.cumsum(lengths)
        self.index = np.arange(len(records))
        self.low, self.high = np.repeat(self.ends - lengths, lengths), np.repeat(self.ends, lengths)

    def has(self, step: int) -> np.ndarray:
        return (self.index + step >= self.low) & (self.index + step < self.high)

    def at(self, values: np.ndarray, step: int, missing: float = 0) -> np.ndarray:
        """For each page, the value of the page `step` further in its file."""
        moved = np.roll(values, -step, axis=0)
        moved[~self.has(step)] = missing
        return moved

    def local_mean(self, values: np.ndarray, reach: int = 15) -> np.ndarray:
        sums = np.append(0, np.cumsum(values, dtype=float))
        low, high = np.maximum(self.low, self.index - reach), np.minimum(self.high, self.index + reach + 1)
        return (sums[high] - sums[low]) / (high - low)


def cut_features(pages: Pages) -> Features:
    """Names start with their kind of evidence. `before` is the page before the cut, and `after` the one after."""
    cues = dict(zip(CUES, pages.seen["cues"].T, strict=True))
    found = {f"layout.after.{name}": cues[name] for name in LAYOUT}
    found |= {f"layout.before.{name}": pages.at(cues[name], -1) for name in LAYOUT}
    found |= {f"layout.change.{name}": abs(cues[name] - pages.at(cues[name], -1)) for name in COMPARED}
    found |= {f"wording.after.{name}": cues[name] for name in OPENING}
    found |= {f"wording.before.{name}": pages.at(cues[name], -1) for name in ENDING}
    found["wording.sentence"] = found["wording.before.runs_on"] * cues["starts_lower"]
    return found | _learnt(pages) | _roles(pages) | _numbering(pages) | _likeness(pages)


def feature_rows(features: Features, names: Sequence[str]) -> np.ndarray:
    return np.ascontiguousarray(np.array([features[name] for name in names], np.float32).T)


def _learnt(pages: Pages) -> Features:
    first, last, types = pages.scores[:, FIRST], pages.scores[:, LAST], pages.types
    top, before = types.max(axis=1), pages.at(types, -1)
    kinds = np.maximum(types, 0)
    unit, behind = _unit(kinds), _unit(pages.at(kinds, -1) + 0.7 * pages.at(kinds, -2) + 0.5 * pages.at(kinds, -3))
    return {
        "learnt.first": first,
        "learnt.last": pages.at(last, -1),
        "learnt.first_and_last": first + pages.at(last, -1),
        "learnt.first_before": pages.at(first, -1),
        "learnt.first_rise": first - pages.at(first, -1),
        "learnt.first_here": first - pages.local_mean(first),
        "types.untyped": pages.scores[:, UNTYPED],
        "types.top_after": top,
        "types.top_before": pages.at(top, -1),
        "types.top_around": pages.local_mean(top),
        "types.alike": _dot(unit, pages.at(unit, -1)),
        "types.alike_behind": _dot(unit, behind),
        "types.alike_wider": _dot(_unit(kinds + 0.5 * pages.at(kinds, 1)), behind),
        "types.alike_around": _dot(pages.at(unit, 1), pages.at(unit, -1)),
        "types.loss": top + before.max(axis=1) - (types + before).max(axis=1),
    }


def _roles(pages: Pages) -> Features:
    """A page that would open most documents may be the usual third page of this type."""
    types, openings, endings = by_type(pages.scores)
    likely = np.maximum(types, 0) ** 3 + 1e-6
    likely /= likely.sum(axis=1, keepdims=True)
    later, opening = types - openings, openings.max(axis=1)
    opens, closes = _dot(openings - later, likely), pages.at(_dot(2 * endings - types, likely), -1)
    goes_on = _dot(later, pages.at(likely, -1))
    found = {
        "opens": opens,
        "closes": closes,
        "both": opens + closes,
        "opening": opening,
        "later": later.max(axis=1),
        "goes_on": goes_on,
        "ending": pages.at(endings.max(axis=1), -1),
        "unfinished": pages.at((types - endings).max(axis=1), -1),
        "balance": opening - goes_on + closes,
    }
    return {f"roles.{name}": values for name, values in found.items()}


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
    return {f"numbers.{name}": values for name, values in found.items()}


def _likeness(pages: Pages) -> Features:
    found = {}
    for name in SKETCHES:
        bits = pages.seen[name]
        alike, wider, filled = _across(pages, bits, 1), _across(pages, bits, 2), bits.max(axis=1) > 0
        found[name], found[f"{name}_wider"] = alike, wider
        found[f"{name}_differ"] = (1 - alike) * (filled & pages.at(filled, -1))
        if name in ("words", "codes", "names", "references", "subsets", "styles", "rare"):
            found[f"{name}_best"] = np.maximum.reduce([alike, wider, _across(pages, bits, 3)])
        if name in ("words", "footer", "header", "references", "subsets", "styles"):
            found[f"{name}_here"] = alike - pages.local_mean(alike)
            found[f"{name}_drop"] = np.maximum(pages.at(alike, -1), pages.at(alike, 1)) - alike
    found |= _shared_rarities(pages)
    font, font_before = pages.seen["font"], pages.at(pages.seen["font"], -1)
    found["font_changes"] = (font != font_before) & (font > 0) & (font_before > 0)
    found["font_stays"] = (font == font_before) * (font > 0) * (1 - pages.local_mean(font == font_before))
    grid = np.sqrt(pages.seen["grid"].astype(np.float32))
    parts = {"top": grid[:, :9], "crown": grid[:, :4], "bottom": grid[:, -3:], "columns": grid[:, 4:-3].mean(axis=1)}
    looks = {name: _unit(part.reshape(len(grid), -1), centred=True) for name, part in parts.items()}
    found |= {f"look_{name}": _dot(look, pages.at(look, -1)) for name, look in looks.items()}
    return {f"likeness.{name}": values for name, values in found.items()} | _twins(pages, looks["top"])


def _shared_rarities(pages: Pages) -> Features:
    """An attachment may share nothing with the page before it but a name from the document's first page."""
    rare = pages.seen["rare"]
    behind = pages.at(rare, -1) | pages.at(rare, -2) | pages.at(rare, -3)
    found = {}
    for name, before in {"next": pages.at(rare, -1), "behind": behind}.items():
        beyond, chance, _ = _overlap(rare, before)
        found[f"rare_{name}"] = np.log1p(beyond / np.sqrt(1 + chance))
    return found


def _across(pages: Pages, bits: np.ndarray, distance: int) -> np.ndarray:
    """For each cut, the highest likeness among the pairs of pages that lie so far apart on its two sides."""
    alike = _alike(bits, pages.at(bits, -distance))
    return np.maximum.reduce([alike, *(pages.at(alike, step) for step in range(1, distance))])


def _twins(pages: Pages, tops: np.ndarray) -> Features:
    """Bundles repeat their templates: a page whose top looks like a first page's is likely one too."""
    first = np.where(pages.has(-1), pages.scores[:, FIRST], 1).astype(np.float32)
    best, twin_first = np.zeros(len(tops), np.float32), np.zeros(len(tops), np.float32)
    for distance in range(1, AROUND + 1):
        back = np.zeros(len(tops), np.float32)
        back[distance:] = _dot(tops[distance:], tops[:-distance])
        back *= pages.has(-distance)
        for step, alike in ((-distance, back), (distance, pages.at(back, distance))):
            twin_first = np.where(alike > best, pages.at(first, step), twin_first)
            best = np.maximum(best, alike)
    return {"twins.alike": best, "twins.first": twin_first * np.clip(4 * (best - 0.7), 0, 1)}


def _alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The cosine of two rows of sketches, less what they share by chance."""
    beyond, chance, size = _overlap(first, second)
    return beyond / np.maximum(1, size - chance)


def _overlap(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bits that two rows of sketches share beyond chance, those shared by chance, and their mean size."""
    one, other, shared = (
        np.bitwise_count(bits).sum(axis=1, dtype=np.float32) for bits in (first, second, first & second)
    )
    chance = one * other / (64 * first.shape[1])
    return np.maximum(0, shared - chance), chance, np.sqrt(one * other)


def _unit(rows: np.ndarray, centred: bool = False) -> np.ndarray:
    rows = rows - rows.mean(axis=1, keepdims=True) if centred else rows
    return rows / (np.sqrt(_dot(rows, rows))[:, None] + (1 if centred else 0.01))


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)
