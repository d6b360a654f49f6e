"""How models of formats 1 and 2 differ from today's, so that they keep their answers."""

import numpy as np

from docseam.models.stream.features import TypedPages

PAGE_DECAY, HIGH_SCORE, WIDE_MARGIN = 1.2, 0.9, 0.7
LEVELS, FORMAT_1_LEVELS = (0.65, 0.9), (0.4, 0.68)  # of familiarity, between which both scorers count


def specialist_share(pages: TypedPages) -> np.ndarray:
    """Return how much the specialist counts at each seam."""
    known = pages.familiarity
    level = 0.3 * np.maximum(known, pages.at(known, -1)) + 0.7 * pages.local_mean(known, 8)
    strange, familiar = LEVELS if pages.generalist else FORMAT_1_LEVELS
    return np.clip((level - strange) / (familiar - strange), 0, 1)


def judge(stranger: np.ndarray, pages: TypedPages, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's score for each type, and its log-odds of being of none."""
    lengths = np.diff(starts, append=len(pages.index))
    weights = 1 / (1 + pages.index - np.repeat(starts, lengths)) ** PAGE_DECAY
    pooled = np.add.reduceat(pages.types * weights[:, None], starts) / np.add.reduceat(weights, starts)[:, None]
    second, top = np.sort(pooled, axis=1)[:, -2:].T
    best_page = np.minimum(np.maximum.reduceat(pages.types.max(axis=1), starts), 1)
    signs = [np.minimum(top, HIGH_SCORE), np.minimum(top - second, WIDE_MARGIN), best_page, np.log(lengths) / 4]
    return pooled, np.stack(signs, axis=1) @ stranger[:-1] + stranger[-1]
