"""Retrains a copy of the small workspace inside the test's process, which spares each stage its imports."""

from contextlib import chdir

import pandas as pd

from docseam.pipeline import data
from docseam.pipeline.stages import promote, register, train_svm
from docseam.registry import refs
from docseam.runtime.files import read_json
from docseam.workspace.settings import ParamsFile


def decide(workspace, *assignments, stages=(register.run, promote.run)):
    """Register and judge the trained model, and return the decision."""
    settings = ParamsFile(workspace.params)
    settings.assign(assignments)
    with chdir(workspace.root):
        for stage in stages:
            stage(settings.checked())
        return read_json(data.PROMOTION)


def retrain(workspace, *assignments, change=lambda documents: documents):
    """Train on the documents after a change to their table, and return the decision."""
    change(pd.read_parquet(workspace.root / data.DOCUMENTS)).to_parquet(workspace.root / data.DOCUMENTS)
    stages = (lambda params: train_svm.run(params, "svm"), register.run, promote.run)
    return decide(workspace, *assignments, stages=stages)


def states(workspace):
    """What was decided about each version, oldest first."""
    return ["champion" if one.champion else one.tags.get("decision") for one in reversed(refs.versions(workspace))]
