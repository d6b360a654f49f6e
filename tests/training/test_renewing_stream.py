"""A retraining of `stream` after a few more documents."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fitting import corpus_of
from safetensors.numpy import load_file
from writing import TYPES, document

from docseam.models.model import load_model
from docseam.models.stream import WEIGHTS
from docseam.pipeline import data
from docseam.pipeline.stages import train_stream
from docseam.runtime.files import folder_digest
from docseam.training.stream.basis import Basis, kinds_of
from docseam.workspace.settings import ParamsFile

ARCHIVE = {f"{kind}{seed}": (kind, document(kind, seed)) for kind in TYPES[:2] for seed in range(12)}


def train(made):
    """The stage's line, and the folder of its model."""
    corpus, params = corpus_of(made), ParamsFile(Path("params.yaml")).checked()
    corpus.documents.assign(partition="train").to_parquet(data.DOCUMENTS)
    for path in (data.PAGES, data.RESCANNED, data.AUGMENTED):
        data.save_pages(corpus.table if path == data.PAGES else corpus.table[:0], path)
    train_stream.corpus.cache_clear()
    folder = dict(data.model_folders("stream", corpus, params))["final"]
    return train_stream.train("final", folder, params), folder


def test_new_documents_are_learnt_and_the_cut_scorers_are_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    line, folder = train(ARCHIVE)
    first, before = shutil.copytree(folder, tmp_path / "first"), load_file(folder / WEIGHTS)
    assert "earlier" not in line

    # Two documents of a new template, which the first model takes for strangers.
    line, _ = train(ARCHIVE | {f"deed{seed}": ("lease", document("deed", seed)) for seed in (1, 2)})
    assert "earlier cut scorers" in line
    assert np.array_equal(load_file(folder / WEIGHTS)["specialist.leaves"], before["specialist.leaves"])
    pages = [*document("invoice", 100), *document("deed", 1), *document("lease", 101)]
    for model, middle in ((load_model(first), "unknown"), (load_model(folder), "lease")):
        [verdict] = model.decide([model.encode(pages)])
        assert list(map(model.card.type_name, verdict.types)) == ["invoice", middle, "lease"]

    # A run that was killed once its model was kept must end in the same model.
    assert "earlier" in train(ARCHIVE)[0] and folder_digest(folder) == folder_digest(first)


def basis_of(rows, recipe="recipe"):
    documents = pd.DataFrame(rows, columns=["id", "type", "bundle"])
    return Basis(recipe, [f"{name} {kind}" for name, kind, _ in rows], kinds_of(documents))


ROWS = [(number, "deed" if number < 4 else "lease", "") for number in range(40)]


@pytest.mark.parametrize(
    ("basis", "suits"),
    [
        (basis_of([*ROWS, (40, "deed", ""), (41, "lease", "")]), True),
        (basis_of([*ROWS, *((number, "lease", "") for number in range(40, 45))]), False),
        (basis_of([*ROWS, (40, "deed", ""), (41, "deed", "")]), False),
        (basis_of([*ROWS, (40, "lease", "corrected.pdf")]), False),
        (basis_of(ROWS[1:]), False),
        (basis_of([*ROWS[:-1], (39, "deed", "")]), False),
        (basis_of(ROWS, "other settings"), False),
    ],
    ids=["a few", "many", "many for a type", "a first bundle", "removed", "relabelled", "recipe"],
)
def test_anything_but_slight_growth_starts_afresh_as_does_a_damaged_copy(basis, suits, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/weights").write_text("whole")
    basis_of(ROWS).keep(tmp_path / "model", tmp_path / "kept")
    assert bool(basis.earlier_model(tmp_path / "kept")) == suits
    (tmp_path / "kept/model/weights").write_text("")
    assert not basis.earlier_model(tmp_path / "kept")
