"""Makes files out of documents, to score a model on (thesis, 5.3.2)."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache as once
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from docseam.corpus.cache import Cache
from docseam.corpus.corpus import GLANCE, ORIGINAL, RESCAN, SECOND_LOOK, Corpus
from docseam.evaluation.describing import described
from docseam.evaluation.metrics import ANY_TYPE, Outcome, Truth
from docseam.models.model import UNKNOWN, Card, Model, Verdict
from docseam.models.seams.model import SeamModel
from docseam.models.second_look import decide_with_second_look

DOCUMENTS_A_FILE, FILES_A_SET = 10, 100
BATCH = 200  # files decided at once


class Protocol(NamedTuple):
    same_type: float  # the chance that the next document has the same type
    rescanned: bool = False


THESIS = "different_types"
PROTOCOLS = {THESIS: Protocol(0.0), "same_type": Protocol(0.4), "rescanned": Protocol(0.4, True)}


def draw_set(types: Sequence[str], groups: Sequence[str], same_type: float, rng: random.Random) -> list[list[int]]:
    """Return files of ten documents, each used once, until too few types are left. A run keeps to one issuer."""
    left = defaultdict(list)
    for index in rng.sample(range(len(types)), len(types)):
        left[types[index]].append(index)
    wanted = min(DOCUMENTS_A_FILE, len(left))
    files: list[list[int]] = []
    while len(files) < FILES_A_SET and len(available := [name for name in left if left[name]]) >= wanted:
        file: list[int] = []
        while available and len(file) < DOCUMENTS_A_FILE:  # with under ten types, they come round again
            order = rng.sample(available, len(available))
            if file and not same_type and len(left) > 1 and order[0] == types[file[-1]]:  # never twice running
                if len(order) == 1:
                    break
                order.reverse()
            for pool in (left[name] for name in order):
                while pool and len(file) < DOCUMENTS_A_FILE:
                    run = bool(file) and types[file[-1]] == types[pool[0]]
                    twin = next((index for index in pool if run and groups[index] == groups[file[-1]]), pool[0])
                    file.append(twin)
                    pool.remove(twin)
                    if rng.random() >= same_type:
                        break
            available = [name for name in available if left[name]]
        files.append(file)
    return files


def type_positions(card: Card, names: Sequence[str]) -> np.ndarray:
    """Return each name's position among the model's types: UNKNOWN if it has none, and ANY_TYPE for no name."""
    known = {name.casefold(): position for position, name in enumerate(card.types)}
    return np.array([known.get(name.casefold(), UNKNOWN) if name else ANY_TYPE for name in names])


class Examiner:
    """Runs one model on files made of a corpus's documents, as `split` would, encoding each page once."""

    def __init__(
        self, model: Model, corpus: Corpus, names: Mapping[str, str] | None = None, cache: Cache | None = None
    ) -> None:
        """`names` says what the model's types are called in the corpus, if they have been renamed or merged."""
        self.model, self.corpus, self.cache = model, corpus, cache
        self.card = replace(model.card, types=tuple((names or {}).get(kind) or kind for kind in model.card.types))
        self.records = once(self._encode)

    def by_protocol(self, documents: pd.DataFrame, protocol: Protocol, sets: int, seed: int) -> Outcome | None:
        """Return the outcome on sets of files, or None if the documents give the protocol nothing to test."""
        if protocol.rescanned:
            documents = documents[[RESCAN in self.corpus.rows[name] for name in documents["id"]]]
        if documents.empty:
            return None
        rng = random.Random(seed)
        types, groups = documents["type"].tolist(), documents["group"].tolist()
        drawn = [draw_set(types, groups, protocol.same_type, rng) for _ in range(sets)]
        every = [file for files in drawn for file in files]
        runs = (types[first] == types[second] for file in every for first, second in pairwise(file))
        if protocol.same_type and not protocol.rescanned and not any(runs):
            return None
        outcome = self.on_files(documents, every, protocol.rescanned)
        outcome.sets = [number for number, files in enumerate(drawn) for _ in files]
        return outcome

    def on_files(self, documents: pd.DataFrame, files: Sequence[Sequence[int]], rescanned: bool = False) -> Outcome:
        """Return the outcome on files, each of which is a list of row positions in `documents`."""
        names, lengths = documents["id"].tolist(), documents["pages"].to_numpy()
        types = type_positions(self.card, documents["type"].tolist())
        shared = sum(map(len, files)) > len(set().union(*files))
        truths = [
            Truth(lengths[list(file)], types[list(file)], np.array(file if shared else [number]))
            for number, file in enumerate(files)
        ]
        named, verdicts = [[names[index] for index in file] for file in files], []
        for start in range(0, len(files), BATCH):
            verdicts += self._decide(named[start : start + BATCH], rescanned)
        if self.card != self.model.card:  # merged types take one position, and UNKNOWN stays last
            same = np.append(type_positions(self.card, self.card.types), UNKNOWN).astype(int)
            verdicts = [own._replace(types=same[own.types], page_types=same[own.page_types]) for own in verdicts]
        return Outcome(truths, verdicts, self.model.card.calibration, named)

    def _encode(self, document: str, version: str) -> np.ndarray:
        if not (self.cache and isinstance(self.model, SeamModel)):
            return self.model.encode(self.corpus.pages(document, version))
        own = described(self.corpus, document, version, self.cache)
        records = self.model.new_records(own.blank, own.glanced)
        self.model.fill(records["page"], own.descriptions, own.terms)
        return records

    def _decide(self, files: list[list[str]], rescanned: bool) -> list[Verdict]:
        def joined(file: list[str], version: str) -> np.ndarray:
            parts = [self.records(name, version) for name in file]
            return np.frombuffer(bytearray().join([part.data for part in parts]), parts[0].dtype)

        first = RESCAN if rescanned else GLANCE if self.model.glances else ORIGINAL
        records = [joined(file, first) for file in files]
        if first != GLANCE:  # rescans are stored as glanced at only
            return self.model.decide(records)
        return decide_with_second_look(self.model, records, lambda at, pages: joined(files[at], SECOND_LOOK)[pages])


def real_bundles(documents: pd.DataFrame) -> list[list[int]]:
    """Return the files that labelled bundles' documents came from, as row positions."""
    ordered = documents.reset_index(drop=True).sort_values("first_page", kind="stable")
    ordered = ordered.drop_duplicates(["bundle", "first_page"])  # one bundle may be there under two names
    return [rows.index.tolist() for _, rows in ordered[ordered["bundle"] != ""].groupby("bundle")]
