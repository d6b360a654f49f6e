"""Training bundles: real ones in their real order, and single files joined as offices join them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docseam.models.general import RECORD
from docseam.models.seams.cues import CUES
from docseam.models.seams.pairs import overlap
from docseam.training.general.examples import File
from docseam.training.general.sheets import Sheets
from docseam.training.marks import mark, number_pages, one_scanner, tint

REAL, RUN, TWINS, FORMS, OFFICE, MIXED, ALONE = "real", "run", "twins", "forms", "office", "mixed", "alone"
KINDS = {REAL: 55, RUN: 15, TWINS: 20, FORMS: 15, OFFICE: 25, MIXED: 14, ALONE: 10}  # how often each is drawn
MOST_PAGES = 50
MOST_CUTS = 40  # an organisation with more real cuts counts no more
SLIPPED, BACKED = 0.04, 0.25  # the shares of bundles with slip sheets, and of scanned ones with stamped backs
TINTED, ENCLOSED = 0.08, 0.05
PARTICULARS = ("words", "codes", "names", "references", "dates", "uncommon", "rows", "lefts")  # sketches
ENDING_CUES = [CUES.index(name) for name in ("rows", "body_bottom", "closing_gaps", "ends_prose", "ends_stop")]
PAPER = [CUES.index(name) for name in ("paper", "aspect", "size")]


class DrawnBundle(NamedTuple):
    records: np.ndarray
    starts: np.ndarray  # for each page, whether it starts a document
    sure: np.ndarray  # and whether that label is beyond doubt


def draw_bundles(
    files: Sequence[File], descriptions: np.ndarray, sheets: Sheets, pages: int, rng: random.Random, whole: bool = False
) -> list[DrawnBundle]:
    """Return bundles with about so many pages in all. An organisation counts by the root of its pages, or its cuts.

    With `whole`, each file counts as one document, attachments and all.
    """
    kinds = KINDS
    if whole:
        files = [file._replace(starts=file.read == file.read[0], sure=np.ones_like(file.sure)) for file in files]
        kinds, sheets = KINDS | {REAL: 0}, sheets._replace(slips=sheets.slips[:0])
    offices, real = defaultdict(list), defaultdict(list)
    for file in files:
        offices[file.source.organisation].append(file)
        if file.starts.sum() > 1:
            real[file.source.organisation].append(file)

    pools = {False: list(offices.values()), True: list(real.values() or offices.values())}
    weights = {
        False: [sum(len(file.read) for file in own) ** 0.5 for own in pools[False]],
        True: [min(MOST_CUTS, 1 + sum(map(_cuts, own))) ** 0.5 for own in pools[True]],
    }

    def office(of_bundles: bool = False) -> list[File]:
        return rng.choices(pools[of_bundles], weights[of_bundles])[0]

    bundles, count = [], 0
    while count < pages:
        [kind], size = rng.choices(list(kinds), list(kinds.values())), rng.randint(2, 10)
        own = office(kind == REAL)
        if kind == FORMS and (single := [file for file in own if len(file.read) == 1]):
            bundles.append(_filled_in(rng.choice(single), own, 2 * size, descriptions, rng))
            count += 2 * size
            continue
        if kind in (REAL, ALONE):
            members = rng.choices(own, [(_cuts(file) + 0.5 if kind == REAL else len(file.read)) ** 0.5 for file in own])
        elif kind == RUN:
            first = rng.randrange(len(own))
            members = own[first : first + size]
        elif kind == TWINS:
            members = _twins(own, size, descriptions, rng)
        elif kind == OFFICE:
            members = rng.sample(own, min(size, len(own)))
        else:
            members = [rng.choice(office()) for _ in range(size)]
        members = [_with_enclosure(file, rng.choice(own), rng) for file in members]
        lengths = np.cumsum([len(file.read) for file in members])
        bundles.append(_delivered(members[: max(2, int(lengths.searchsorted(MOST_PAGES)))], descriptions, sheets, rng))
        count += len(bundles[-1].starts)
    return bundles


def _cuts(file: File) -> int:
    return int((file.starts & file.sure).sum()) - 1


def _twins(files: Sequence[File], count: int, descriptions: np.ndarray, rng: random.Random) -> list[File]:
    """Short files with the most similar headings, which are the hardest to tell from pages of one document."""
    short = [file for file in files if len(file.read) <= rng.choice([1, 2, 4])] or files
    heads = descriptions["crown"][[file.read[0] for file in short]]
    shared, _, size = overlap(heads, heads[[rng.randrange(len(short))]])
    nearest = np.argsort(-shared / (1 + size), kind="stable")[: 2 * count].tolist()
    return [short[at] for at in rng.sample(nearest, min(count, len(nearest)))]


def _filled_in(
    form: File, others: Sequence[File], count: int, descriptions: np.ndarray, rng: random.Random
) -> DrawnBundle:
    """Return one page many times over, each time with other particulars, as in a run of notices or form letters."""
    scanned, draws = rng.random() < 0.3, np.random.default_rng(rng.getrandbits(32))
    seen = descriptions[(form.scanned if scanned else form.read).repeat(count)]
    donors = descriptions[[rng.choice(file.scanned if scanned else file.read) for file in rng.choices(others, k=count)]]
    share = rng.uniform(0.05, 0.7)
    for name in PARTICULARS:
        bits, replaced = seen[name], 1 if name == "dates" and rng.random() < 0.6 else share
        swapped = np.packbits(draws.random((count, 64 * bits.shape[1])) < replaced, axis=1).view(np.uint64)
        seen[name] = bits & ~swapped | donors[name] & swapped
    if rng.random() < 0.5:
        seen["cues"][:, ENDING_CUES], seen["columns"][:, 1] = donors["cues"][:, ENDING_CUES], donors["columns"][:, 1]
    seen["ends"] += draws.normal(0, 0.3, (count, 2))
    starts = np.ones(count, bool)
    if rng.random() < TINTED * 2:
        tint(seen, rng)
    if rng.random() < 0.3:  # numbered, they are one document that repeats its heading
        for name in ("number", "out_of", "bare", "edge_numbers", "stamps"):
            seen[name] = 0
        number_pages(seen, 1, rng)
        starts[1:] = False
    return DrawnBundle(seen.view(RECORD), starts, np.ones(count, bool))


def _with_enclosure(file: File, other: File, rng: random.Random) -> File:
    """Now and then a file ends with an inner page of another, as with a table or a drawing that has no title.

    Otherwise nearly every page that is unlike the one before would start a document.
    """
    inner = np.flatnonzero(~other.starts & other.sure)
    if rng.random() > ENCLOSED or not len(inner):
        return file
    at = rng.choice(inner)
    return File(file.source, *(np.append(own, others[at]) for own, others in zip(file[1:], other[1:], strict=True)))


def _delivered(files: Sequence[File], descriptions: np.ndarray, sheets: Sheets, rng: random.Random) -> DrawnBundle:
    [scanned] = rng.choices([0, 0.3, 1], [6, 1, 3])
    seen = descriptions[np.concatenate([file.scanned if rng.random() < scanned else file.read for file in files])]
    starts, sure = (np.concatenate([getattr(file, name) for file in files]) for name in ("starts", "sure"))
    slipped, backed = rng.random() < SLIPPED and len(sheets.slips) > 0, scanned and rng.random() < BACKED
    for at in range(len(seen) - 1, 0, -1) if slipped or backed else ():
        if rng.random() < (0.6 if slipped and starts[at] else 0 if slipped else 0.25 if starts[at] else 0.05):
            sheet = rng.choice(sheets.slips if slipped else sheets.backs).copy()
            sheet["cues"][PAPER] = seen["cues"][at - 1, PAPER]
            sheet["traits"] = seen["traits"][at - 1] * (not slipped)
            seen, starts, sure = np.insert(seen, at, sheet), np.insert(starts, at, slipped), np.insert(sure, at, True)
            starts[at + 1] &= not slipped
    if rng.random() < TINTED:
        tint(seen, rng)
    if scanned == 1:
        one_scanner(seen, rng)
    mark(seen, starts, rng)
    return DrawnBundle(seen.view(RECORD), starts, sure)
