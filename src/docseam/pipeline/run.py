"""A training run, from a command's arguments to a workspace that is up to date."""

import os
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from docseam.pipeline import data, graph, versioning
from docseam.pipeline.forking import forked_stages
from docseam.registry import drift, refs
from docseam.runtime.files import read_json
from docseam.runtime.imports import quickly
from docseam.workspace.configuring import configured
from docseam.workspace.paths import Workspace


class Trained(NamedTuple):
    worked: bool  # whether any stage was out of date
    unreadable: list[dict[str, str]]
    drift: list[str]


def train(
    workspace: Workspace,
    sources: Sequence[Path] = (),
    models: str | None = None,
    assignments: Sequence[str] = (),
) -> Trained:
    settings = configured(workspace, sources, models, assignments)
    params = settings.checked()
    with versioning.alone_in(workspace):
        versioning.set_up(workspace, settings.text())
        versioning.remove_others(workspace.root / data.INGESTED, params.sources)
        versioning.remove_others(workspace.root / data.MODELS, params.model_names)
        refs.versions(workspace)  # a registry that does not answer shows now, not after the training
        warnings = drift.report(workspace)
        with graph.opened(workspace, params) as stages:
            if expected := list(dropwhile(lambda name: not stages.due(name), stages.stages)):
                _run_flow(stages, expected)
            else:
                for name in filter(stages.source_absent, stages.stages):
                    data.say(f"{name}: {stages.run(name)}")
                data.say(f"All {len(stages.stages)} stages are up to date.")
            folders = [*(data.INGESTED / name for name in params.sources), data.READ]
            unreadable = [entry for folder in folders for entry in read_json(folder / data.UNREADABLE)]
    return Trained(bool(expected), unreadable, warnings)


def _run_flow(stages: graph.Graph, expected: Sequence[str]) -> None:
    # Prefect reads this on import. Its log goes to its server: the stages speak for themselves here.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with forked_stages(expected):
        with quickly():
            from docseam.pipeline.flow import run_flow
        run_flow(stages)
