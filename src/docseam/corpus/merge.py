"""Merges documents into synthetic bundles, and slides the networks' window over them (thesis, 5.3.1)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from docseam.corpus.corpus import Corpus
from docseam.models.window import windows_over

T = TypeVar("T")
CONTEXT = 3  # the widest that any network takes
FEWEST_DOCUMENTS = 10  # with fewer types, a bundle repeats them


def merged_windows(
    corpus: Corpus, documents: pd.DataFrame, min_windows: int, keep_no_cut: float, rng: np.random.Generator
) -> pd.DataFrame:
    """A row a window: its pages' rows in the corpus, whether a cut follows its middle, and that page's type."""
    pools: dict[str, list[range]] = defaultdict(list)
    for name, kind in zip(documents["id"], documents["type"], strict=True):
        pools[kind] += [corpus.rows[name][version] for version in corpus.with_copies(name)]
    supplies = {kind: _replenished(pool, rng) for kind, pool in sorted(pools.items())}
    kinds = list(supplies) * -(-FEWEST_DOCUMENTS // len(supplies))
    windows: list[list[int]] = []
    cuts: list[bool] = []
    types: list[str] = []
    drawn, wanted = 0, sum(map(len, pools.values()))
    while len(cuts) < min_windows or drawn < wanted:
        order = rng.permutation(kinds).tolist()
        members = [next(supplies[kind]) for kind in order]
        cut = np.concatenate([np.arange(len(rows)) == len(rows) - 1 for rows in members])
        kept = cut | (rng.random(len(cut)) < keep_no_cut)
        windows += windows_over(np.concatenate(members), CONTEXT)[kept].tolist()
        cuts += cut[kept].tolist()
        types += np.repeat(order, list(map(len, members)))[kept].tolist()
        drawn += len(members)
    return pd.DataFrame({"rows": windows, "cut": cuts, "type": types})


def _replenished(pool: Sequence[T], rng: np.random.Generator) -> Iterator[T]:
    while True:
        yield from (pool[index] for index in rng.permutation(len(pool)))
