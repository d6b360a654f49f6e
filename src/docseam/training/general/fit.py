"""Fits `general`. Each step learns from the step before's scores on organisations that it had not seen."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import lightgbm
import numpy as np

from docseam.evaluation.metrics import ANY_TYPE, Outcome, Truth
from docseam.models.general import APART, LONE, RECORD, TREES, Generalist, verdicts_of
from docseam.models.general.network import Arrays
from docseam.models.model import GENERAL, Calibration, Card
from docseam.models.seams.pairs import Pages
from docseam.models.seams.tally import Tally
from docseam.models.seams.trees import Trees
from docseam.models.vocabulary import Vocabulary
from docseam.pages.page import ReadSettings
from docseam.training.calibration import fit_calibration
from docseam.training.general.bundles import draw_bundles
from docseam.training.general.examples import Described, File, labelled
from docseam.training.general.networks import fit_networks, seams_of
from docseam.training.general.sheets import made_sheets
from docseam.training.general.sources import Source
from docseam.training.general.words import fit_ends, shared_terms
from docseam.training.seam_network import Seams
from docseam.training.trees import BOOSTING, as_arrays
from docseam.training.vectors import sparse_rows

FOLDS = 5
MEMBERS, TRIAL_MEMBERS = 8, 2  # the networks that are averaged; fewer save time, and err on the low side
PASSES = 10  # how often a page occurs in a pool of bundles
TREE_COUNT = 350
TREE_SETTINGS = {"num_leaves": 24, "feature_fraction": 0.12, "bagging_fraction": 0.3, "bagging_freq": 1}
# Log-odds added to each cut: real bundles have subtler cuts than files that were joined for training. A scan gets
# less, since what OCR garbles looks like a change of document.
SHIFT, SCAN_SHIFT = 1.8, 1.1
LONE_SHIFT = 1.5  # how much of that is taken back where nothing else shows that the file is a bundle
APART_MEMBERS, APART_SHIFT = 2, 3.0  # many files hold documents that others would file apart, so the shift is large
PRECISION = 0.98  # of the documents that are not flagged


class Fitter:
    """Fits the model with or without one of the folds, into which whole organisations are dealt."""

    def __init__(self, sources: Sequence[Source], files: Sequence[Described]) -> None:
        self.files = labelled(sources, files)
        self.descriptions = np.concatenate([file.descriptions for file in files])
        self.idfs = shared_terms(
            (source.organisation, file.words, file.terms[: len(file.numbers)])
            for source, file in zip(sources, files, strict=True)
        )
        vocabularies = [Vocabulary(idf) for idf in self.idfs]
        tally, sizes = Tally([own for file in files for own in file.terms]), list(map(len, vocabularies))
        self.descriptions["uncommon"] = tally.rare(vocabularies)
        vectors = sparse_rows(tally.weighed(vocabularies))
        self.folds = deal(self.files)
        ends, weights, folds = page_labels(self.files, self.folds, tally.pages)
        self.words = fit_ends(vectors, sizes, ends, weights)
        for fold in np.unique(folds):
            own = folds == fold
            words = fit_ends(vectors[~own], sizes, ends[~own], weights[~own])
            self.descriptions["ends"][own] = vectors[own] @ words[:-1] + words[-1]

    def fit(self, without: int | None, members: int, seed: int, apart: int = 0) -> Generalist:
        """Return the model, with networks that never saw the fold `without`. So many more give its `odds_apart`."""
        files = [file for file in self.files if self.folds[file.source.organisation] != without]
        count = PASSES * sum(len(file.read) for file in files)
        words, rng = {"words": self.words[:-1], "bias": self.words[-1]}, random.Random(seed)
        sheets = made_sheets(Generalist([], self.idfs, words), rng)

        def fitted(networks: int, whole: bool, shift: float, scan_shift: float) -> tuple[list[str], Arrays]:
            # The luck of the draw is worth a point, so the trees and each network get bundles of their own.
            draws = (draw_bundles(files, self.descriptions, sheets, count, rng, whole) for _ in range(1 + networks))
            names, seams = next(pools := map(seams_of, draws))
            trees = _fit_trees(names, seams, shift, scan_shift, seed)
            return names, fit_networks(seams, (own for _, own in pools), seed) | trees.arrays(TREES)

        names, arrays = fitted(members, False, SHIFT, SCAN_SHIFT)
        if apart:
            arrays |= {APART + name: own for name, own in fitted(apart, True, APART_SHIFT, APART_SHIFT)[1].items()}
        return Generalist(names, self.idfs, arrays | words | {LONE: np.array([LONE_SHIFT], np.float32)})

    def trials(self, members: int, seed: int) -> dict[str, Outcome]:
        """Return, for each set of real bundles, the answers of models that had not seen their organisations."""
        truths: dict[str, list] = {file.source.scored_in: [] for file in self.files if file.source.scored_in}
        verdicts: dict[str, list] = {name: [] for name in truths}
        for fold in range(FOLDS):
            files = [own for own in self.files if own.source.scored_in and self.folds[own.source.organisation] == fold]
            if not files:
                continue
            pages = Pages([self.descriptions[file.read].view(RECORD) for file in files])
            for file, verdict in zip(files, verdicts_of(pages, self.fit(fold, members, seed).odds(pages)), strict=True):
                name = file.source.scored_in
                truths[name].append(truth_of(file, verdict.start_chance > 0.5, len(truths[name])))
                verdicts[name].append(verdict)
        return {name: Outcome(truths[name], verdicts[name], Calibration()) for name in truths}


def fit_general(fitter: Fitter, reading: ReadSettings, seed: int, folder: Path) -> dict[str, dict[str, float]]:
    """Write the model into a folder. Return its scores on each set of bundles, with their organisations left out."""
    trials = fitter.trials(TRIAL_MEMBERS, seed)
    evidence = np.concatenate([outcome.evidence for outcome in trials.values()])
    right = np.concatenate([outcome.right for outcome in trials.values()])
    calibration = replace(fit_calibration(evidence, right, len(right), PRECISION), review_unknown=False)
    folder.mkdir(parents=True, exist_ok=True)
    fitter.fit(None, MEMBERS, seed, APART_MEMBERS).save(folder)
    Card(GENERAL, (), reading, calibration).save(folder)
    return {name: replace(outcome, calibration=calibration).summary() for name, outcome in trials.items()}


def _fit_trees(names: list[str], seams: Seams, shift: float, scan_shift: float, seed: int) -> Trees:
    data = lightgbm.Dataset(seams.rows[seams.counted], seams.cuts[seams.counted])
    booster = lightgbm.train(BOOSTING | TREE_SETTINGS | {"seed": seed}, data, TREE_COUNT)
    linear = np.zeros(len(names) + 1, np.float32)
    linear[-1] = 2 * shift  # the trees count for half
    linear[names.index("layout.after.ocr")] = 2 * (scan_shift - shift)
    return as_arrays(linear, booster)


def truth_of(file: File, given: np.ndarray, number: int) -> Truth:
    """Return a file's real documents. Where its label is doubtful, the cut that was `given` counts as right."""
    lengths = np.diff(np.flatnonzero(np.where(file.sure, file.starts, given)), append=len(given))
    return Truth(lengths, np.full(len(lengths), ANY_TYPE), np.array([number]))


def deal(files: Sequence[File]) -> dict[str, int]:
    """Return each organisation's fold. They go round by their number of real cuts, so that each fold has some."""
    cuts: Counter[str] = Counter()
    for file in files:
        cuts[file.source.organisation] += int(file.starts.sum()) - 1
    return {name: rank % FOLDS for rank, name in enumerate(sorted(cuts, key=lambda name: (-cuts[name], name)))}


def page_labels(files: Sequence[File], folds: Mapping[str, int], count: int) -> tuple[np.ndarray, ...]:
    """Return for each row whether it is a first and a last page, its weight, and its fold."""
    ends, weights, dealt = np.zeros((count, 2), bool), np.zeros(count), np.zeros(count, int)
    sizes: Counter[str] = Counter()
    for file in files:
        sizes[file.source.organisation] += len(file.read)
    for file in files:
        for rows in (file.read, file.scanned):
            ends[rows] = np.stack([file.starts, np.append(file.starts[1:], True)], axis=1)
            weights[rows] += 0.5 * file.sure * min(1.5, (200 / sizes[file.source.organisation]) ** 0.5)
            dealt[rows] = folds[file.source.organisation]
    return ends, weights, dealt
