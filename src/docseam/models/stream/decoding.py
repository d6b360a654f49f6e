"""From each page's odds of a cut to whole documents, with their types and the evidence for them."""

import numpy as np

from docseam.models.model import UNKNOWN, Verdict, best_two, chance_of_cuts, logit, sigmoid
from docseam.models.stream.features import TypedPages

STRANGENESS = ("top", "margin", "best_page", "pages")
PAGE_DECAY = 1.2  # the nth page counts 1 / n**PAGE_DECAY towards its document's type
# Past these values a score says no more, so that a straight line can be fitted to it.
HIGH_SCORE, WIDE_MARGIN, CLEAR_MARGIN = 0.9, 0.7, 0.3
SURE_CUTS, SURELY_KNOWN, SURELY_STRANGE = 4, 6, 3  # log-odds
SUSPICION = 2  # log-odds added to a neighbour's strangeness, so that a near miss counts too


def type_scores(pages: TypedPages, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's score for each type, and its row of STRANGENESS. The first page says most."""
    lengths = np.diff(starts, append=len(pages.index))
    weights = 1 / (1 + pages.index - np.repeat(starts, lengths)) ** PAGE_DECAY
    pooled = np.add.reduceat(pages.types * weights[:, None], starts) / np.add.reduceat(weights, starts)[:, None]
    second, top = np.sort(pooled, axis=1)[:, -2:].T
    signs = {
        "top": np.minimum(top, HIGH_SCORE),
        "margin": np.minimum(top - second, WIDE_MARGIN),
        "best_page": np.minimum(np.maximum.reduceat(pages.types.max(axis=1), starts), 1),
        "pages": np.log(lengths) / 4,
    }
    return pooled, np.stack([signs[name] for name in STRANGENESS], axis=1)


def decode(pages: TypedPages, odds: np.ndarray, stranger: np.ndarray, types: int) -> list[Verdict]:
    """Return each file's verdict. `stranger` holds the weights and bias of the odds of an untrained type."""
    chance = np.where(pages.has(-1), sigmoid(odds), 1.0)
    starts = np.flatnonzero(chance > 0.5)
    lengths = np.diff(starts, append=len(chance))
    scores, signs = type_scores(pages, starts)
    strange = signs @ stranger[:-1] + stranger[-1]
    kinds = np.where(strange > 0, UNKNOWN, np.minimum(scores.argmax(axis=1), types - 1))
    strange_around = pages.local_mean(np.repeat(sigmoid(strange + SUSPICION), lengths))[starts]
    margin, cut_odds = signs[:, STRANGENESS.index("margin")], logit(chance_of_cuts(chance, starts))
    evidence = np.stack(list(_evidence(cut_odds, kinds != UNKNOWN, strange, strange_around, margin).values()), axis=1)
    page_types = np.repeat(kinds, lengths)
    verdicts = []
    for first, end in zip(np.append(0, pages.ends[:-1]), pages.ends, strict=True):
        own = slice(*starts.searchsorted([first, end]))
        likely = best_two(scores[own], types)
        verdicts.append(
            Verdict(starts[own] - first, kinds[own], evidence[own], page_types[first:end], chance[first:end], likely)
        )
    return verdicts


def _evidence(
    cut_odds: np.ndarray, named: np.ndarray, strange: np.ndarray, strange_around: np.ndarray, margin: np.ndarray
) -> dict[str, np.ndarray]:
    """Saved calibrations rely on this order. The factors give each column a range of about 0 to 4."""
    sure_cuts, unknown = np.maximum(cut_odds - SURE_CUTS, 0), ~named
    return {
        "cuts": np.minimum(cut_odds, SURE_CUTS),
        "named.sure_cuts": named * sure_cuts,
        "named.known": named * np.minimum(-strange, SURELY_KNOWN),
        "named.narrow_margin": named * np.minimum(margin, CLEAR_MARGIN) * 10,
        "named.margin": named * margin * 5,
        "named.strange_around": named * strange_around * 4,
        "unknown": unknown * 1.0,
        "unknown.sure_cuts": unknown * sure_cuts,
        "unknown.strange": unknown * np.minimum(strange, SURELY_STRANGE),
        "unknown.strange_around": unknown * strange_around * 2,
    }
