"""Whether a page's head names a type. A few examples cannot single out the word, but the type's own name can."""

import re
from collections.abc import Sequence

import numpy as np

from docseam.models.seams.terms import REGIONS, STEM, Terms

HEAD, LEAD = REGIONS.index("head"), REGIONS.index("lead")


class Naming:
    def __init__(self, types: Sequence[str]) -> None:
        self.nothing = np.zeros(max(2, len(types)), np.float32)
        self.stems: dict[str, np.ndarray] = {}
        for position, name in enumerate(types):
            for word in re.findall(r"[^\W\d_]{3,}", name.lower()):
                self.stems.setdefault(word[:STEM], self.nothing.copy())[position] = 1
        for shares in self.stems.values():
            shares /= shares.sum()  # "meeting" tells an agenda from no minutes

    def __call__(self, terms: Terms) -> np.ndarray:
        """Return for each type up to 1 if its name is in the page's head, and 2 more if it opens a title."""
        found = (self.stems.keys() & {term[:STEM] for term in terms[region]} for region in (HEAD, LEAD))
        head, lead = (sum((self.stems[stem] for stem in sorted(stems)), self.nothing).clip(max=1) for stems in found)
        return head + 2 * lead
