"""Sorts first pages into groups of look-alikes. It needs only numpy, so that the plain install has it."""

import math
import zlib
from collections.abc import Sequence

import numpy as np

from docseam.models.seams.terms import REGIONS, terms_of
from docseam.pages.page import Page

TERMS = np.dtype([("region", np.uint8), ("hash", np.uint32), ("count", np.float32)])
REGION_WEIGHTS = {"text": 2.0, "ending": 0.5}  # the others count once
MOST_TERMS = 4000  # of a region
# Times the root of the number of pages. A group costs a person as much as a stray does, so groups are small.
GROUPS, TOPICS = 2.0, 2.0
TWINS = 0.75  # two groups are one if they are this alike, as a share of how alike their own pages are
STRANGE = 0.1  # a page that is less like its group is an odd one


def terms_in(page: Page) -> np.ndarray:
    """Return a page's terms as TERMS."""
    found = [
        (region, zlib.crc32(term.encode(errors="replace")), count)
        for region, terms in enumerate(terms_of(page.layout))
        for term, count in terms.items()
    ]
    return np.array(found, TERMS)


def look_alikes(pages: Sequence[np.ndarray]) -> tuple[list[list[int]], list[int]]:
    """Return the groups and the odd ones, by position. The largest group leads, and in it the most typical page."""
    if len(pages) < 2:
        return [], list(range(len(pages)))
    likeness = _likeness(pages)
    root = math.sqrt(len(pages))
    clusters = _ward(_topics(likeness, round(TOPICS * root)), min(round(GROUPS * root), len(pages) // 2))
    np.fill_diagonal(likeness, 0)
    groups, odd = [], []
    for members in map(np.array, _with_twins_joined(clusters, likeness)):
        typical = likeness[np.ix_(members, members)].sum(axis=1) / max(1, len(members) - 1)
        order = np.argsort(-typical, kind="stable")
        fitting = int(np.sum(typical >= STRANGE))
        fitting *= fitting > 1
        groups.append(members[order[:fitting]].tolist())
        odd += members[order[fitting:]].tolist()
    return sorted(filter(None, groups), key=len, reverse=True), odd


def _likeness(pages: Sequence[np.ndarray]) -> np.ndarray:
    """The weighted mean over the regions of each two pages' TF-IDF cosine."""
    terms, owners = np.concatenate(pages), np.repeat(np.arange(len(pages)), [len(page) for page in pages])
    weights = [REGION_WEIGHTS.get(name, 1.0) for name in REGIONS]
    likeness = np.zeros((len(pages), len(pages)), np.float32)
    for region, weight in enumerate(weights):
        own = terms["region"] == region
        _, term, spread = np.unique(terms["hash"][own], return_inverse=True, return_counts=True)
        shared = np.argsort(-spread, kind="stable")[: min(MOST_TERMS, int(np.sum(spread > 1)))]
        column = np.full(len(spread), -1)  # the rest land in a last column, which is dropped
        column[shared] = np.arange(len(shared))
        counts = np.zeros((len(pages), len(shared) + 1), np.float32)
        counts[owners[own], column[term]] = terms["count"][own]
        rarity = np.log((1 + len(pages)) / (1 + spread[shared]), dtype=np.float32) + 1
        vectors = _unit(counts[:, :-1] * rarity)
        likeness += weight / sum(weights) * (vectors @ vectors.T)
    return likeness


def _topics(likeness: np.ndarray, count: int) -> np.ndarray:
    """Latent semantic analysis (Deerwester and others, 1990), which drops what only a few pages share."""
    strengths, directions = np.linalg.eigh(likeness)
    return _unit(directions[:, -count:] * np.sqrt(np.maximum(strengths[-count:], 0)))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-3)


def _ward(points: np.ndarray, wanted: int) -> list[list[int]]:
    """Ward's method (1963): join the two clusters whose union adds least to the variance, until `wanted` remain."""
    members = [[number] for number in range(len(points))]
    sizes, squares = np.ones(len(points)), (points**2).sum(axis=1)
    costs = squares[:, None] + squares - 2 * points @ points.T
    np.fill_diagonal(costs, np.inf)
    nearest, everyone = costs.argmin(axis=1), np.arange(len(points))
    for _ in range(len(points) - wanted):
        kept = int(costs[everyone, nearest].argmin())
        gone = int(nearest[kept])
        # The update of Lance and Williams.
        weighed = (sizes + sizes[kept]) * costs[kept] + (sizes + sizes[gone]) * costs[gone] - sizes * costs[kept, gone]
        sizes[kept] += sizes[gone]
        costs[kept] = costs[:, kept] = weighed / (sizes + sizes[kept])
        costs[gone] = costs[:, gone] = np.inf
        members[kept], members[gone] = members[kept] + members[gone], []
        # A union is never nearer than the nearer of its halves, so only those who had chosen either look again.
        stale = np.append(np.flatnonzero((nearest == kept) | (nearest == gone)), kept)
        nearest[stale] = costs[stale].argmin(axis=1)
        nearest[gone] = gone
    return [cluster for cluster in members if cluster]


def _with_twins_joined(clusters: list[list[int]], likeness: np.ndarray) -> list[list[int]]:
    """A heap of few types would otherwise be cut into as many groups as a heap of many."""
    while len(clusters) > 1:
        belongs = np.zeros((len(clusters), len(likeness)), np.float32)
        for row, members in zip(belongs, clusters, strict=True):
            row[members] = 1
        sizes = belongs.sum(axis=1)
        mean = belongs @ likeness @ belongs.T / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
        own = np.where(sizes > 1, np.maximum(mean.diagonal(), STRANGE), 1)
        alike = np.triu(mean / np.sqrt(np.outer(own, own)), 1)
        kept, gone = np.unravel_index(alike.argmax(), alike.shape)
        if alike[kept, gone] < TWINS:
            break
        clusters[kept] += clusters.pop(gone)
    return clusters
