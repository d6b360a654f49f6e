"""What the models that judge each seam have in common."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from docseam.models.model import Model, Verdict
from docseam.models.seams.description import describe_all
from docseam.models.seams.terms import Terms, terms_of
from docseam.pages.page import Page

UNSURE_CUT = 0.4  # how far from certain a cut must be for its pages to get a second look


class SeamModel(Model):
    glances = True

    def doubtful(self, file: np.ndarray, verdict: Verdict) -> np.ndarray:
        """Return the glanced pages beside a cut whose chance is about even."""
        unsure = np.minimum(verdict.start_chance, 1 - verdict.start_chance) > UNSURE_CUT
        return np.flatnonzero((unsure | np.append(unsure[1:], False)) & file["glanced"])

    @abstractmethod
    def fill(self, records: np.ndarray, descriptions: np.ndarray, terms: Sequence[Terms]) -> None:
        """Fill in the records from what is known of their pages without any model."""

    def _encode(self, pages: Sequence[Page], records: np.ndarray) -> None:
        layouts = [page.layout for page in pages]
        self.fill(records, describe_all(layouts), [terms_of(layout) for layout in layouts])
