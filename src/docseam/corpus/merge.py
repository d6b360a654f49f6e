"""Merges documents into synthetic bundles, and slides the networks' window over them (thesis, 5.3.1)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from docseam.corpus.corpus import ORIGINAL, Corpus
from docseam.models.window import windows_over

T = TypeVar("T")
CONTEXT = 3  # the widest that any network takes
FEWEST_DOCUMENTS = 10  # with fewer types, a bundle repeats them


def merged_windows(
    corpus: Corpus,
    documents: pd.DataFrame,
    min_windows: int,
    keep_no_cut: float,
    rng: np.random.Generator,
    mix: float = 0,
    copies: bool = True,
) -> pd.DataFrame:
    """Return a row a window: its pages' rows in the corpus, whether a cut follows its middle, and that page's type."""
    pools: dict[str, list[range]] = defaultdict(list)
    for name, kind in zip(documents["id"], documents["type"], strict=True):
        pools[kind] += [corpus.rows[name][version] for version in (corpus.with_copies(name) if copies else [ORIGINAL])]
    supplies = {kind: _replenished(pool, rng) for kind, pool in sorted(pools.items())}
    kinds = list(supplies) * -(-FEWEST_DOCUMENTS // len(supplies))
    windows: list[list[int]] = []
    cuts: list[bool] = []
    types: list[str] = []
    drawn, wanted = 0, sum(map(len, pools.values()))
    while len(cuts) < min_windows or drawn < wanted:
        order = rng.permutation(kinds).tolist()
        members = [_mixed(next(supplies[kind]), pools[kind], mix if kind else 0, rng) for kind in order]
        cut = np.concatenate([np.arange(len(rows)) == len(rows) - 1 for rows in members])
        kept = cut | (rng.random(len(cut)) < keep_no_cut)
        windows += windows_over(np.concatenate(members), CONTEXT)[kept].tolist()
        cuts += cut[kept].tolist()
        types += np.repeat(order, list(map(len, members)))[kept].tolist()
        drawn += len(members)
    return pd.DataFrame({"rows": windows, "cut": cuts, "type": types})


def _mixed(rows: range, pool: Sequence[range], chance: float, rng: np.random.Generator) -> Sequence[int]:
    """By chance, later pages make way for other documents' later pages, so that none can be learnt by heart."""
    if rng.random() >= chance:
        return rows
    donors = (pool[int(rng.integers(len(pool)))][1:] or [row] for row in rows[1:])
    return [rows[0], *(later[rng.integers(len(later))] for later in donors)]


def _replenished[T](pool: Sequence[T], rng: np.random.Generator) -> Iterator[T]:
    while True:
        yield from (pool[index] for index in rng.permutation(len(pool)))
