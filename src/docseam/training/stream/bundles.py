"""Training bundles as offices make them: runs of one type or issuer, one scanner, stamped numbers."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docseam.corpus.corpus import COPY, GLANCE, ORIGINAL, RESCAN
from docseam.models.stream.features import TypedPages, record_type
from docseam.training.marks import mark, one_scanner
from docseam.training.stream.examples import Examples
from docseam.training.stream.views import Views


class Bundles(NamedTuple):
    pages: TypedPages
    starts: np.ndarray  # for each page, whether it starts a document
    documents: np.ndarray  # for each page, its document's number
    strange: np.ndarray  # for each page, whether its type counts as untrained


def draw_orders(examples: Examples, members: Sequence[int], rng: random.Random) -> list[list[int]]:
    """Return one pass over the members, as files.

    The documents of a labelled bundle stand in their real order. Those with a type are also merged with others.
    """
    table = examples.documents
    types, groups, bundles = table["type"].tolist(), table["group"].tolist(), table["bundle"].tolist()
    real = defaultdict(list)
    for member in sorted(members, key=table["first_page"].tolist().__getitem__):
        if bundles[member]:
            real[bundles[member]].append(member)
    files = [own for own in real.values() if len(own) > 1]
    loose = [member for member in members if types[member] or len(real[bundles[member]]) < 2]
    left = dict.fromkeys(rng.sample(loose, len(loose)))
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
    examples: Examples,
    views: Views,
    strangers: float,
    marked: bool,
    orders: Sequence[Sequence[int]],
    rng: random.Random,
) -> Bundles:
    """Return the files, each as it might have arrived. A share of documents is scored as if of an untrained type."""
    files, starts, documents, strange = [], [], [], []
    record = record_type(views.familiar["named"].shape[1])
    for order in orders:
        way = rng.choices(["native", "rescanned", "mixed"], [5, 3, 2])[0]
        rows = [examples.versions[member][_version(examples.versions[member], way, rng)] for member in order]
        joined = np.concatenate(rows)
        lengths, scores = list(map(len, rows)), views.familiar[joined]
        strange.append(np.repeat([views.strange is not None and rng.random() < strangers for _ in rows], lengths))
        if views.strange is not None:
            scores[strange[-1]] = views.strange[joined[strange[-1]]]
        file = np.zeros(len(joined), record)
        file["description"], file[list(scores.dtype.names or ())] = examples.descriptions[joined], scores
        if way == "rescanned":
            one_scanner(file["description"], rng)
        starts.append(np.concatenate([own == own[0] for own in rows]))
        if marked:
            mark(file["description"], starts[-1], rng)
        files.append(file)
        documents.append(np.repeat(order, lengths))
    return Bundles(TypedPages(files, examples.generalist), *map(np.concatenate, (starts, documents, strange)))


def _version(versions: dict[str, np.ndarray], way: str, rng: random.Random) -> str:
    wanted = {"native": [GLANCE, GLANCE, ORIGINAL], "rescanned": [RESCAN], "mixed": [ORIGINAL, RESCAN, COPY]}[way]
    kind = rng.choice(wanted)
    found = [version for version in versions if version.startswith(kind)]
    return rng.choice(found) if found else GLANCE if GLANCE in versions and kind != ORIGINAL else next(iter(versions))
