"""Describes every page of the sources once, as it was read and as a scanner might deliver it."""

import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from docseam.corpus.augment import as_if_scanned
from docseam.models.seams.description import describe_all
from docseam.models.seams.terms import Terms, terms_of
from docseam.pages.page import Page
from docseam.training.general.sources import Source
from docseam.training.general.words import common_words


class Described(NamedTuple):
    """A file without its blank pages. It has a row for each page, then one for each digital page as if scanned."""

    numbers: np.ndarray  # of the pages, counted from 1
    scanned: np.ndarray  # each page's row as a scan
    descriptions: np.ndarray
    terms: list[Terms]
    words: set[str]  # those that cannot be names


class File(NamedTuple):
    """A source's labels, and its rows among those of all sources."""

    source: Source
    starts: np.ndarray  # for each page, whether it starts a document
    sure: np.ndarray  # and whether that label is beyond doubt
    read: np.ndarray  # the rows of its pages as they were read
    scanned: np.ndarray  # and as if scanned


def described(pages: Sequence[Page], seed: int) -> Described:
    """Return what training needs of a file's pages."""
    rng, numbers = np.random.default_rng(seed), np.flatnonzero([not page.blank for page in pages])
    read = [pages[number] for number in numbers.tolist()]
    digital = np.array([not page.ocr for page in read], bool)
    both = read + [as_if_scanned(page, rng) for page in read if not page.ocr]
    return Described(
        numbers + 1,
        np.where(digital, len(read) - 1 + digital.cumsum(), np.arange(len(read))),
        describe_all([page.layout for page in both]),
        [[{sys.intern(term): count for term, count in own.items()} for own in terms_of(page.layout)] for page in both],
        common_words(read),
    )


def labelled(sources: Iterable[Source], files: Iterable[Described]) -> list[File]:
    """Return the files with their labels. The label of a blank page passes to the next page that is not blank."""
    found, row = [], 0
    for source, file in zip(sources, files, strict=True):
        places = np.arange(len(file.numbers))
        starts, doubted = (np.isin(places, file.numbers.searchsorted(own)) for own in (source.starts, source.doubtful))
        if len(places):
            found.append(
                File(source, starts | (places == 0), ~doubted | (places == 0), row + places, row + file.scanned)
            )
        row += len(file.descriptions)
    return found
