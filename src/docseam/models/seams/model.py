"""What the models that judge each seam have in common."""

import numpy as np

from docseam.models.model import Model, Verdict

UNSURE_CUT = 0.4  # how far from certain a cut must be for its pages to get a second look


class SeamModel(Model):
    glances = True

    def doubtful(self, file: np.ndarray, verdict: Verdict) -> np.ndarray:
        """Return the glanced pages beside a cut whose chance is about even."""
        unsure = np.minimum(verdict.start_chance, 1 - verdict.start_chance) > UNSURE_CUT
        return np.flatnonzero((unsure | np.append(unsure[1:], False)) & file["glanced"])
