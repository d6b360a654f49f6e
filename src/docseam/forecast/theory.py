"""The paper's three error rates. A class is a pattern of keywords, each of which OCR gets wrong independently."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from docseam.errors import UsageError
from docseam.forecast.codes import class_patterns

EPSILON = 0.1
MOST_KEYWORDS = 100_000
MOST_SIMULATED_CLASSES = 4096
MOST_TRIALS, FEWEST_TRIALS = 200_000, 1000
WORK = 20_000_000  # keywords and class scores in one simulation, so that a large problem gets fewer trials
BATCH = 1_000_000


class Simulated(NamedTuple):
    type_2: float
    type_3: float
    trials: int

    def interval(self, rate: float) -> float:
        """Return the half width of a rate's 95% interval: at least 3 / trials, which is what no errors allow."""
        return max(1.96 * math.sqrt(rate * (1 - rate) / self.trials), 3 / self.trials)


def type_1(keywords: int, classes: int, ocr_error: float) -> float:
    """Return the chance that a document leaves its class's sphere of volume 2^n / M, by equations 6 to 11.

    Equation 8 seldom has a whole radius, so the sphere also takes the share of the next shell that fills it.
    """
    _check(keywords, classes, ocr_error)
    if ocr_error in (0, 1):
        return float(ocr_error)
    distances = np.arange(keywords + 1)
    # Logarithms throughout: the shells' sizes overflow a float from about 1,000 keywords.
    shells = np.append(0, np.cumsum(np.log((keywords - distances[:-1]) / distances[1:])))
    spheres = np.logaddexp.accumulate(shells)
    volume = keywords * math.log(2) - math.log(classes)
    edge = int(np.searchsorted(spheres, volume))
    outside = -math.expm1(volume - spheres[edge]) * math.exp(spheres[edge] - shells[edge])
    chances = np.exp(shells + distances * math.log(ocr_error) + (keywords - distances) * math.log1p(-ocr_error))
    return min(1.0, float(outside * chances[edge] + chances[edge + 1 :].sum()))


def simulate(
    keywords: int, classes: int, ocr_error: float, epsilon: float = EPSILON, seed: int = 0, trials: int = MOST_TRIALS
) -> Simulated:
    """Return the error rates of equations 21 and 20 by Monte Carlo, both on the same documents and noise.

    A keyword is seen as x = +-signal + N(0, 1), so a Bayes recogniser gives it the log odds 2 signal x. Up to terms
    that all classes share, the logarithm of equation 20 is then the sum of x times the class's +-1, and that of
    equation 21 the sum of sign(x) times the same, scaled by log((1 - epsilon) / epsilon).
    """
    _check(keywords, classes, ocr_error)
    if not 0 <= epsilon < 0.5:
        raise UsageError(f"epsilon must be at least 0 and below 0.5, not {epsilon}")
    if classes > MOST_SIMULATED_CLASSES:
        raise UsageError(f"types II and III are simulated for at most {MOST_SIMULATED_CLASSES} classes")
    patterns = class_patterns(keywords, classes)
    signal = -NormalDist().inv_cdf(min(max(ocr_error, 1e-15), 1 - 1e-15))
    size = keywords + classes
    trials = min(trials, max(FEWEST_TRIALS, WORK // size))
    rng, right = np.random.default_rng(seed), np.zeros(2)
    for batch in np.array_split(np.arange(trials), math.ceil(trials * size / BATCH)):
        truth = batch % classes
        seen = rng.standard_normal((len(batch), keywords), np.float32) + np.float32(signal)
        agreement = _scores(np.sign(seen), truth, patterns)
        # With epsilon 0 one wrong keyword makes a class's product 0, and a document with no class left is an error.
        possible = (seen > 0).all(axis=1) | (epsilon > 0)
        right += (_wins(agreement, truth) @ possible, _wins(_scores(seen, truth, patterns), truth).sum())
    type_2, type_3 = (1 - right / trials).tolist()
    return Simulated(type_2, type_3, trials)


def _scores(support: np.ndarray, truth: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    """Each class's score, from how far each keyword supports the true class. Long patterns repeat themselves."""
    period = patterns.shape[1]
    if support.shape[1] > period:
        padded = np.pad(support, ((0, 0), (0, -support.shape[1] % period)))
        support = padded.reshape(len(support), -1, period).sum(axis=1)
    return (support * patterns[truth]) @ patterns.T


def _wins(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The chance that the true class is chosen, when lots decide a tie."""
    best = scores == scores.max(axis=1, keepdims=True)
    return best[np.arange(len(truth)), truth] / best.sum(axis=1)


def fewest_keywords(classes: int) -> int:
    """Return how many keywords it takes to tell so many classes apart."""
    return (classes - 1).bit_length()


def _check(keywords: int, classes: int, ocr_error: float) -> None:
    if not 1 <= keywords <= MOST_KEYWORDS:
        raise UsageError(f"the number of keywords must be from 1 to {MOST_KEYWORDS}, not {keywords}")
    if classes < 2:
        raise UsageError(f"there must be at least 2 classes to choose from, not {classes}")
    if keywords < fewest_keywords(classes):
        raise UsageError(
            f"{classes} classes need at least {fewest_keywords(classes)} keywords to differ, not {keywords}"
        )
    if not 0 <= ocr_error <= 1:
        raise UsageError(f"the OCR error rate must be a share from 0 to 1, such as 0.1, not {ocr_error}")
