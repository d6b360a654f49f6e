"""Many pages' terms, as any number of vocabularies see them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from docseam.models.seams.description import RARE
from docseam.models.seams.sketches import hashed, sketched
from docseam.models.seams.terms import REGIONS, Terms
from docseam.models.vocabulary import Counts, Vocabulary, Weights

SHORTEST_RARE = 4  # characters


class Tally:
    def __init__(self, terms: Sequence[Terms]) -> None:
        self.pages = len(terms)
        self.regions = [Counts([own[region] for own in terms]) for region in range(len(REGIONS))]

    def weighed(self, vocabularies: Sequence[Vocabulary]) -> Weights:
        """Return each page's vector over all regions. Unknown terms shorten it, so that a strange page scores low."""
        regions, offset = [], 0
        for counts, vocabulary in zip(self.regions, vocabularies, strict=True):
            rows, positions, values, _ = vocabulary.weigh(counts)
            known, every = (np.bincount(own, minlength=self.pages) for own in (rows, counts.rows))
            shares = np.sqrt(known / np.maximum(3, every), dtype=np.float32)
            regions.append((rows, positions + offset, values * shares[rows]))
            offset += len(vocabulary)
        rows, positions, values = map(np.concatenate, zip(*regions, strict=True))
        return Weights(rows, positions, values, (self.pages, offset))

    def rare(self, vocabularies: Sequence[Vocabulary]) -> np.ndarray:
        """Return a sketch of each page's words that are not in the vocabulary: mostly its names and numbers."""
        words, (hashes, long) = self.regions[0], self._words
        rare = np.flatnonzero(long & (vocabularies[0].positions(words) < 0))
        return sketched(words.rows[rare], hashes[rare], self.pages, RARE)

    @cached_property
    def _words(self) -> tuple[np.ndarray, np.ndarray]:
        words = self.regions[0]
        long = np.fromiter(map(len, words.terms), np.int32) >= SHORTEST_RARE
        return hashed(words.terms)[words.numbers], long[words.numbers]
