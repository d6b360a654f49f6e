"""Training bundles as offices make them: runs of one type or issuer, one scanner, stamped numbers."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docseam.corpus.corpus import COPY, GLANCE, ORIGINAL, RESCAN
from docseam.models.stream.features import TypedPages, record_type
from docseam.training.stream.examples import Examples
from docseam.training.stream.views import Views


class Bundles(NamedTuple):
    pages: TypedPages
    starts: np.ndarray  # for each page, whether it starts a document
    documents: np.ndarray  # for each page, its document's number
    strange: np.ndarray  # for each page, whether its type counts as untrained


def draw_orders(examples: Examples, members: Sequence[int], rng: random.Random) -> list[list[int]]:
    """One pass over the members, as files. A labelled bundle's documents sometimes keep their real order."""
    table = examples.documents
    types, groups, bundles = table["type"].tolist(), table["group"].tolist(), table["bundle"].tolist()
    left = dict.fromkeys(rng.sample(list(members), len(members)))
    files = []
    real = defaultdict(list)
    for member in sorted(members, key=table["first_page"].tolist().__getitem__):
        real[bundles[member]].append(member)
    for bundle, own in real.items():
        if bundle and rng.random() < 0.5:
            files.append(own)
            for member in own:
                del left[member]
    pools = defaultdict(list)
    for member in left:
        for key in _kinships(types[member], groups[member]):
            pools[key].append(member)

    def take(keys: Sequence[tuple]) -> int:
        for pool in (pools[key] for key in keys):
            while pool:
                if (member := pool.pop()) in left:
                    return member
        return next(iter(left))

    while left:
        file: list[int] = []
        kin = rng.choice([0.2, 0.5, 0.9])
        for _ in range(min(len(left), rng.randint(4, 14))):
            keys = _kinships(types[file[-1]], groups[file[-1]]) if file and rng.random() < kin else []
            file.append(take(keys[rng.randrange(2) :]))
            del left[file[-1]]
        files.append(file)
    return files


def _kinships(kind: str, group: str) -> list[tuple]:
    return [(kind, group), (None, group), (kind, None)]


def assemble(
    examples: Examples, views: Views, strangers: float, orders: Sequence[Sequence[int]], rng: random.Random
) -> Bundles:
    """Give each file a way in which its documents reached it. A share of them is scored as if of an untrained type."""
    files, starts, documents, strange = [], [], [], []
    for order in orders:
        way = rng.choices(["native", "rescanned", "mixed"], [5, 3, 2])[0]
        rows = [examples.versions[member][_version(examples.versions[member], way, rng)] for member in order]
        joined = np.concatenate(rows)
        file = np.zeros(len(joined), record_type(views.familiar.shape[1] // 3 - 1))
        file["description"], file["scores"] = examples.descriptions[joined], views.familiar[joined]
        lengths = list(map(len, rows))
        strange.append(np.repeat([views.strange is not None and rng.random() < strangers for _ in rows], lengths))
        if views.strange is not None:
            file["scores"][strange[-1]] = views.strange[joined[strange[-1]]]
        _mark(file["description"], rng)
        files.append(file)
        starts += [own == own[0] for own in rows]
        documents.append(np.repeat(order, lengths))
    return Bundles(TypedPages(files), *map(np.concatenate, (starts, documents, strange)))


def _version(versions: dict[str, np.ndarray], way: str, rng: random.Random) -> str:
    wanted = {"native": [GLANCE, GLANCE, ORIGINAL], "rescanned": [RESCAN], "mixed": [ORIGINAL, RESCAN, COPY]}[way]
    kind = rng.choice(wanted)
    found = [version for version in versions if version.startswith(kind)]
    return rng.choice(found) if found else GLANCE if GLANCE in versions and kind != ORIGINAL else next(iter(versions))


def _mark(descriptions: np.ndarray, rng: random.Random) -> None:
    """What assembling does to a bundle: numbers stamped through it, and one OCR program's font on every page."""
    if rng.random() < 0.15:
        running = np.arange(len(descriptions)) + rng.choice([1, 1, rng.randint(2, 300)])
        descriptions["bare"] = np.stack([running, descriptions["bare"][:, 0]], axis=1)
    if rng.random() < 0.3:
        for name in ("font", "fonts", "styles", "subsets"):
            descriptions[name] = 1
    elif rng.random() < 0.15:  # each page saved by itself, with font subsets of its own
        descriptions["subsets"] = np.array([[1 << rng.randrange(64)] for _ in descriptions], np.uint64)
