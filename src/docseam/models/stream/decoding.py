"""From each page's odds of a cut to whole documents, with their types and the evidence for them."""

import numpy as np

from docseam.models.model import UNKNOWN, Verdict, chance_of_cuts, logit, sigmoid
from docseam.models.stream.pairs import Pages

STRANGENESS = ("top", "margin", "best_page", "pages")


def type_scores(pages: Pages, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each document's best type, and a row of STRANGENESS. Its first page says most, so later ones count less."""
    lengths = np.diff(starts, append=len(pages.index))
    weights = 1 / (1 + pages.index - np.repeat(starts, lengths)) ** 1.2
    pooled = np.add.reduceat(pages.types * weights[:, None], starts) / np.add.reduceat(weights, starts)[:, None]
    second, top = np.sort(pooled, axis=1)[:, -2:].T
    best_page = np.maximum.reduceat(pages.types.max(axis=1), starts)
    columns = [np.minimum(top, 0.9), np.minimum(top - second, 0.7), np.minimum(best_page, 1), np.log(lengths) / 4]
    return pooled.argmax(axis=1), np.stack(columns, axis=1)


def decode(pages: Pages, odds: np.ndarray, stranger: np.ndarray, types: int) -> list[Verdict]:
    """`stranger` holds the weights and bias that give the odds that a document is of no trained type."""
    chance = np.where(pages.has(-1), sigmoid(odds), 1.0)
    starts = np.flatnonzero(chance > 0.5)
    lengths = np.diff(starts, append=len(chance))
    kinds, signs = type_scores(pages, starts)
    strange = signs @ stranger[:-1] + stranger[-1]
    kinds = np.where(strange > 0, UNKNOWN, np.minimum(kinds, types - 1))
    named = kinds != UNKNOWN
    cuts = logit(chance_of_cuts(chance, starts))
    around = pages.local_mean(np.repeat(sigmoid(strange + 2), lengths))[starts]
    margin = signs[:, STRANGENESS.index("margin")]
    of_named = [np.maximum(cuts - 4, 0), np.minimum(-strange, 6), np.minimum(margin, 0.3) * 10, margin * 5, around * 4]
    of_others = [np.ones(len(cuts)), np.maximum(cuts - 4, 0), np.minimum(strange, 3), around * 2]
    columns = [
        np.minimum(cuts, 4),
        *(named * column for column in of_named),
        *(~named * column for column in of_others),
    ]
    evidence, page_types = np.stack(columns, axis=1), np.repeat(kinds, lengths)
    lows, bounds = np.append(0, pages.ends[:-1]), np.append(0, starts.searchsorted(pages.ends))
    return [
        Verdict(
            starts[first:last] - low, kinds[first:last], evidence[first:last], page_types[low:high], chance[low:high]
        )
        for low, high, first, last in zip(lows, pages.ends, bounds, bounds[1:], strict=False)
    ]
