"""A document's score for each type, and the odds that it is of none."""

import numpy as np

from docseam.models.model import logit, sigmoid
from docseam.models.stream.features import TypedPages

STRANGENESS = ("top", "last", "nearest", "named", "known")
PAGE_DECAY, PAGES_COUNTED = 1.2, 10  # the nth page counts 1 / n**PAGE_DECAY towards its document's type
NAME_SCORE = 0.11  # added to a type's score for each point by which the first page names it
# Past these values a sign says no more, so that a straight line can be fitted to it.
HIGH_SCORE, FAR, NEAR, FEW_KNOWN, MANY_KNOWN = 1, -4, 1, 0.65, 1.1
EXPECTED_STRANGERS = 0.1  # the chance of an untrained type, in a file of one document
STEADINESS = 4  # the number of other documents in a file that count as much as that expectation


def type_scores(pages: TypedPages, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the score for each type of each stretch of pages, taken as one document. Its first page says most."""
    total, sums = np.zeros((len(starts), 1), np.float32), np.zeros((len(starts), pages.types.shape[1]), np.float32)
    for place in range(PAGES_COUNTED):
        own, weight = np.flatnonzero(starts + place < ends), (1 + place) ** -PAGE_DECAY
        sums[own] += weight * pages.types[starts[own] + place]
        total[own] += weight
    return sums / total + NAME_SCORE * pages.records["named"][starts]


def strangeness(pages: TypedPages, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's scores, and its row of STRANGENESS.

    A low score is suspect where the best type's documents are all alike. It is excused where few words are known,
    as on a poor scan.
    """
    ends = np.append(starts[1:], len(pages.index))
    scores, known = type_scores(pages, starts, ends), pages.records["known"].clip(FEW_KNOWN, MANY_KNOWN)
    best = scores.argmax(axis=1)
    named = pages.records["named"][starts, best]
    signs = {
        "top": np.minimum((scores.max(axis=1) - NAME_SCORE * named) / known[starts], HIGH_SCORE),
        "last": np.minimum(pages.types[ends - 1, best] / known[ends - 1], HIGH_SCORE) / 2,
        "nearest": pages.records["nearest"][starts, best].clip(FAR, NEAR) / 8,
        "named": named / 8,
        "known": (known[starts] - 1) / 2,
    }
    return scores, np.stack([signs[name] for name in STRANGENESS], axis=1)


def judge(stranger: np.ndarray, pages: TypedPages, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's score for each type, and its log-odds of being of none.

    `stranger` holds the weights of STRANGENESS, then the bias. Strangers come together, so the others in the file
    move the odds.
    """
    scores, signs = strangeness(pages, starts)
    odds = signs @ stranger[:-1] + stranger[-1]
    share = pages.rate_among_others(starts, sigmoid(odds), EXPECTED_STRANGERS, STEADINESS)[starts]
    return scores, odds + logit(share) - logit(np.array(EXPECTED_STRANGERS))
