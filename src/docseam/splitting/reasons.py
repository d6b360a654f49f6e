"""Why a document needs review, in a few words. Only a reason that is about a seam has the word "cut"."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from docseam.models.model import UNKNOWN, Card, Verdict
from docseam.splitting.notes import Note

MOST_MISSING = 9  # pages: a wider gap is a misread number
MOST_NAMED = 3  # faulty pages: the file's warnings have them all


def doubts_of(card: Card, verdict: Verdict, at: int, confidence: float, first_page: int) -> list[str]:
    """Return what the model doubts of a document that it flags. `first_page` is where its verdict starts."""
    start, end = np.append(verdict.starts, len(verdict.start_chance))[at : at + 2].tolist()
    right = verdict.start_chance[start : end + 1].copy()
    right[1 : end - start] = 1 - right[1 : end - start]
    doubt, of_cuts, weakest = 1 - confidence, 1 - right.prod(), start + int(right.argmin())
    unsure, reasons = confidence < card.calibration.review_below, []
    if not card.calibration.weights and unsure:
        reasons.append("the model has too few examples to be sure")
    elif unsure and (of_cuts > doubt / 4 or not card.types):
        kind = "doubtful" if weakest in (start, end) else "possible"
        reasons.append(f"{kind} cut before page {first_page + weakest}" if of_cuts else "possible cut inside it")
    if verdict.types[at] == UNKNOWN:
        reasons += ["no known type fits"] if card.calibration.review_unknown else []
    elif unsure and card.calibration.weights and of_cuts < 0.75 * doubt:
        two = [] if verdict.likely_types is None else list(dict.fromkeys(verdict.likely_types[at].tolist()))
        reasons.append(f"type between {' and '.join(map(card.type_name, two))}" if len(two) > 1 else "doubtful type")
    return reasons or ["low confidence"]


def faults_of(notes: Sequence[Note], blank: np.ndarray, start: int, end: int) -> list[str]:
    """Return what is wrong with the pages of a document, however sure the model is. Pages count from 0."""
    pages = [(at + 1, notes[at]) for at in range(start, end) if not blank[at]]
    reasons = [f"page {number} {note.fault}" for number, note in pages if note.fault][:MOST_NAMED]
    reasons += [f"page {number} is in another script" for number, note in pages if note.latin != pages[0][1].latin][:1]
    return reasons + list(_missing_pages(notes, start, end))[:1]


def _missing_pages(notes: Sequence[Note], start: int, end: int) -> Iterator[str]:
    """Judged by printed numbers such as "2 of 3". Those that carry on in a neighbour are the bundle's own."""
    own = notes[start:end]
    places = list(accumulate(note.counts for note in own))
    numbered = [(place, note) for place, note in zip(places, own, strict=True) if note.number]
    for (before, first), (after, second) in pairwise(numbered):
        if first.out_of == second.out_of and 0 < (second.number - first.number) - (after - before) <= MOST_MISSING:
            yield f"missing page between printed pages {first.number} and {second.number}"
    if numbered:
        (before, first), (after, last) = numbered[0], numbered[-1]
        # Numbers that fit neither end of the document are left from a bundle that it was once in.
        lacks_before, lacks_after = first.number - before, (last.out_of - last.number) - (places[-1] - after)
        earlier, later = notes[max(0, start - 4) : start], notes[end : end + 4]
        if first.out_of and 0 < lacks_before < 3 and lacks_after <= 0 and not _carried_on(first, earlier, -1):
            yield f"missing page before printed page {first.number} of {first.out_of}"
        if 0 < lacks_after <= MOST_MISSING and lacks_before <= 0 and not _carried_on(last, later, 1):
            yield f"missing page after printed page {last.number} of {last.out_of}"


def _carried_on(note: Note, neighbours: Sequence[Note], direction: int) -> bool:
    return any(other.out_of == note.out_of and 0 < (other.number - note.number) * direction < 7 for other in neighbours)
