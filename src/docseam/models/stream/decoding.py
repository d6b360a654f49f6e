"""From each page's odds of a cut to whole documents, with their types and the evidence for them."""

from collections.abc import Callable

import numpy as np

from docseam.models.model import UNKNOWN, Verdict, best_two, chance_of_cuts, logit, sigmoid
from docseam.models.stream.features import TypedPages

# Past these values a sign says no more, so that a straight line can be fitted to it.
WIDE_MARGIN, CLEAR_MARGIN = 0.7, 0.3
SURE_CUTS, SURELY_KNOWN, SURELY_STRANGE = 4, 6, 3  # log-odds
SUSPICION = 2  # log-odds added to a neighbour's strangeness, so that a near miss counts too
NAMED_KNOWN, NARROW_MARGIN, UNKNOWN_STRANGE = 2, 3, 8  # columns of the evidence
CLOSE_MARGIN, CLOSE_STRANGE = 0.5, 2  # below these values there, better reading may change a type
# From documents' first pages to their scores for each type, and their log-odds of being of none.
Judge = Callable[[TypedPages, np.ndarray], tuple[np.ndarray, np.ndarray]]


def decode(pages: TypedPages, odds: np.ndarray, judge: Judge, types: int) -> list[Verdict]:
    """Return each file's verdict."""
    chance = np.where(pages.has(-1), sigmoid(odds), 1.0)
    starts = np.flatnonzero(chance > 0.5)
    lengths = np.diff(starts, append=len(chance))
    scores, strange = judge(pages, starts)
    kinds = np.where(strange > 0, UNKNOWN, np.minimum(scores.argmax(axis=1), types - 1))
    strange_around = pages.local_mean(np.repeat(sigmoid(strange + SUSPICION), lengths))[starts]
    second, top = np.sort(scores, axis=1)[:, -2:].T
    margin, cut_odds = np.minimum(top - second, WIDE_MARGIN), logit(chance_of_cuts(chance, starts))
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


def close_calls(verdict: Verdict) -> np.ndarray:
    """Return the first pages of the documents that only just have their type, or only just have none."""
    known, margin, strange = verdict.evidence[:, [NAMED_KNOWN, NARROW_MARGIN, UNKNOWN_STRANGE]].T
    barely_named = (margin < CLOSE_MARGIN) | (known < CLOSE_STRANGE)
    return verdict.starts[np.where(verdict.types == UNKNOWN, strange < CLOSE_STRANGE, barely_named)]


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
