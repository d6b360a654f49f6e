"""Keeps a `stream` that was fitted from scratch, so that a retraining on a few more documents keeps its cut scorers."""

import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from docseam.runtime.files import folder_digest, read_json, write_json
from docseam.training.growth import grew_little

MODEL, FACTS = "model", "basis.json"
MOST_GROWTH_OF_A_KIND = 0.25


class Basis(NamedTuple):
    """What a fit has learnt from."""

    recipe: str  # a digest of the code and the settings
    documents: list[str]  # as `marks_of` gives them
    kinds: dict[str, int]  # as `kinds_of` gives them

    def keep(self, model: Path, folder: Path) -> None:
        """Copy the model that was fitted on this basis into a folder."""
        shutil.copytree(model, folder / MODEL, dirs_exist_ok=True)
        write_json(folder / FACTS, {"model": folder_digest(folder / MODEL), "basis": self})

    def earlier_model(self, folder: Path) -> Path | None:
        """Return the model that is kept in a folder, if this basis has grown only a little from that one's."""
        try:
            facts = read_json(folder / FACTS)
        except FileNotFoundError, ValueError:  # a power cut can leave it empty
            return None
        before, whole = Basis(*facts["basis"]), facts["model"] == folder_digest(folder / MODEL)
        steady = all(now <= (1 + MOST_GROWTH_OF_A_KIND) * before.kinds.get(kind, 0) for kind, now in self.kinds.items())
        suits = whole and steady and before.recipe == self.recipe and grew_little(before.documents, self.documents)
        return folder / MODEL if suits else None


def kinds_of(documents: pd.DataFrame) -> dict[str, int]:
    """Return how many documents of each type are loose, and how many stand in bundles, which teach real seams."""
    places = zip(documents["type"], documents["bundle"], strict=True)
    return dict(Counter(f"{'bundled' if bundle else 'loose'} {kind}" for kind, bundle in places))
