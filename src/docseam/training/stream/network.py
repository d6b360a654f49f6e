"""Teaches a network of `general` an archive's own seams. It errs on other seams than the trees do."""

import numpy as np

from docseam.models.general import Generalist
from docseam.models.general.network import Arrays
from docseam.training.seam_network import Schedule, Seams, fit_network, places_of, scaling_of
from docseam.training.stream.bundles import Bundles

SCHEDULE = Schedule(steps=300, rate=0.002, dropout=0.2)
SHIFT = -1.6  # like the trees, it cuts unseen documents too readily


def taught_network(generalist: Generalist, bundles: Bundles, rows: np.ndarray, taught: np.ndarray, seed: int) -> Arrays:
    """Return one of its networks, once it has learnt a mask of seams. Its own features come first in each row."""
    known, scaling = len(generalist.features), scaling_of(rows)
    for name, values in scaling.items():
        values[:known] = generalist.arrays[name]
    unheard = (0, 0), (0, 0), (0, rows.shape[1] - known)  # the other features start without a say
    start = generalist.arrays | {"first.weight": np.pad(generalist.arrays["first.weight"], unheard)}
    seams = Seams(rows, bundles.starts, taught, places_of(bundles.pages))
    network = fit_network(seams, scaling, SCHEDULE, seed, start)
    network["out.bias"] += SHIFT
    return network
