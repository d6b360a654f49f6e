"""Decides from a glance, and again after a second look where that leaves doubt. Splitting and scoring share it."""

from collections.abc import Callable, Sequence

import numpy as np

from docseam.models.model import Model, Verdict

LookAgain = Callable[[int, np.ndarray], np.ndarray]  # from a file's position and some of its pages to their records


def decide_with_second_look(model: Model, files: Sequence[np.ndarray], look_again: LookAgain) -> list[Verdict]:
    """Return each file's verdict. The records of pages that got a second look are replaced in place."""
    verdicts, changed = model.decide(files), []
    for number, (records, verdict) in enumerate(zip(files, verdicts, strict=True)):
        if len(pages := model.doubtful(records, verdict)):
            records[pages] = look_again(number, pages)
            changed.append(number)
    for number, verdict in zip(changed, model.decide([files[number] for number in changed]), strict=True):
        verdicts[number] = verdict
    return verdicts
