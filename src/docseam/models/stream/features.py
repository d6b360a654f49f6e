"""The evidence for and against a cut that comes from an archive's own types and words."""

from collections.abc import Sequence

import numpy as np

from docseam.models.general import Generalist
from docseam.models.general.features import general_features
from docseam.models.seams.description import DESCRIPTION
from docseam.models.seams.pairs import Features, Pages, dot, feature_rows, prefixed, rarities, twins, unit

FIRST, LAST, UNTYPED, BY_TYPE = 0, 1, 2, slice(3, None)  # in a record's scores
GENERAL_ODDS, ODDS_APART = "general.odds", "general.apart"
REACH = 100  # pages to each side that show what a file is like


def scores_type(types: int) -> np.dtype:
    """Return the fields of a page's record that rest on an archive of so many types."""
    width = max(2, types)
    return np.dtype(
        [
            ("scores", np.float32, 3 + 3 * width),
            ("nearest", np.float32, width),  # its likeness to each type's exemplars
            ("named", np.float32, width),  # whether its head names each type
            ("known", np.float32),  # the share of its words in the vocabulary, where 1 is a usual first page's
        ]
    )


def record_type(types: int) -> np.dtype:
    """Return the record of a page for a model of so many types."""
    scores = scores_type(types)
    return np.dtype([("description", DESCRIPTION), *((name, scores[name]) for name in scores.names or ())])


def by_type(scores: np.ndarray) -> list[np.ndarray]:
    """Return views of each page's scores for being of a type, for opening a document of it, and for ending one."""
    return np.split(scores[:, BY_TYPE], 3, axis=1)


class TypedPages(Pages):
    """Files laid end to end, with the scores that the archive's own linear models gave their pages."""

    def __init__(self, files: Sequence[np.ndarray], generalist: Generalist | None) -> None:
        super().__init__(files)
        self.generalist = generalist
        self.scores = np.ascontiguousarray(self.records["scores"])
        self.types = by_type(self.scores)[0]
        self.familiarity = np.maximum(self.types.max(axis=1), self.scores[:, UNTYPED])

    def rate_among_others(self, places: np.ndarray, values: np.ndarray, usual: float, steadiness: float) -> np.ndarray:
        """Return for each page the mean of the values at other places nearby, and of `steadiness` usual ones."""
        own = np.zeros((len(self.index), 2))
        own[places, 0], own[places, 1] = values, 1
        total, count = (self.local_sum(own, REACH) - own).T
        return (total + steadiness * usual) / (count + steadiness)


def cut_features(pages: TypedPages) -> Features:
    """Return all that a specialist may weigh. Each name starts with its kind of evidence."""
    own = _learnt(pages) | _roles(pages) | rarities(pages, "rare") | twins(pages, pages.scores[:, FIRST])
    if not pages.generalist:
        return pages.features | own
    anyones = general_features(pages)
    rows = feature_rows(anyones, pages.generalist.features)
    own[GENERAL_ODDS] = pages.generalist.odds(pages, rows)
    if pages.generalist.apart:  # the copies in some models lack it
        own[ODDS_APART] = pages.generalist.odds_apart(pages, rows)
    return anyones | own


def _learnt(pages: TypedPages) -> Features:
    first, last, types = pages.scores[:, FIRST], pages.scores[:, LAST], pages.types
    top, before = types.max(axis=1), pages.at(types, -1)
    kinds = np.maximum(types, 0)
    own, behind = unit(kinds), unit(pages.at(kinds, -1) + 0.7 * pages.at(kinds, -2) + 0.5 * pages.at(kinds, -3))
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
        "types.alike": dot(own, pages.at(own, -1)),
        "types.alike_behind": dot(own, behind),
        "types.alike_wider": dot(unit(kinds + 0.5 * pages.at(kinds, 1)), behind),
        "types.alike_around": dot(pages.at(own, 1), pages.at(own, -1)),
        "types.loss": top + before.max(axis=1) - (types + before).max(axis=1),
    }


def _roles(pages: TypedPages) -> Features:
    """A page that would open most documents may be the usual third page of this type."""
    types, openings, endings = by_type(pages.scores)
    likely = np.maximum(types, 0) ** 3 + 1e-6
    likely /= likely.sum(axis=1, keepdims=True)
    later, opening = types - openings, openings.max(axis=1)
    opens, closes = dot(openings - later, likely), pages.at(dot(2 * endings - types, likely), -1)
    goes_on = dot(later, pages.at(likely, -1))
    nearest = dot(pages.records["nearest"], likely)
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
        "nearest": nearest,
        "nearest_rise": nearest - pages.at(nearest, -1),
        "named": dot(pages.records["named"], likely),
    }
    return prefixed("roles", found)
