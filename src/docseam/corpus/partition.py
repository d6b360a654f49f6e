"""Divides documents over train, validation and test, for good."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from docseam.corpus.ledger import LEDGER_COLUMNS
from docseam.runtime.files import digest

PARTITIONS = ("train", "validation", "test")
ASIDE = "aside"  # in no partition: it resembles documents of two


def extend_ledger(
    ledger: pd.DataFrame,
    types: Mapping[str, str],
    near: Sequence[tuple[str, str]],
    shares: Mapping[str, float],
    seed: int,
) -> pd.DataFrame:
    """Return the ledger with a row for each document of `types` (id: type) that it lacks. Old rows never change.

    A cluster is a set of near-duplicates, named after one of them.
    """
    placed = {row.id: (row.partition, row.cluster) for row in ledger.itertuples()}
    new = DisjointSet(name for name in types if name not in placed)
    for first, second in near:
        if first in new and second in new:
            new.merge(first, second)
    ties = defaultdict(set)
    for pair in near:
        for newcomer, old in (pair, pair[::-1]):
            if newcomer in new and old in placed and placed[old][0] != ASIDE:
                ties[new[newcomer]].add(placed[old])
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name in types.keys() & placed.keys():
        counts[types[name]][placed[name][0]] += 1
    # Large clusters go first, so that small ones can even out the shares.
    for members in sorted(map(sorted, new.subsets()), key=lambda ids: (-len(ids), digest(seed, ids[0]))):
        tied = ties[new[members[0]]]
        if len({partition for partition, _ in tied}) > 1:
            place = ASIDE, members[0]
        else:
            place = min(tied) if tied else (_neediest(counts[types[members[0]]], len(members), shares), members[0])
        for name in members:
            placed[name] = place
            counts[types[name]][place[0]] += 1
    marks = dict(zip(ledger["id"], ledger["marks"], strict=True))
    rows = [(name, *place, marks.get(name, "")) for name, place in sorted(placed.items())]
    return pd.DataFrame(rows, columns=LEDGER_COLUMNS)


def _neediest(counts: Counter[str], size: int, shares: Mapping[str, float]) -> str:
    total = sum(counts[name] for name in PARTITIONS) + size
    return max(PARTITIONS, key=lambda name: (counts[name] == 0, shares[name] * total - counts[name]))
