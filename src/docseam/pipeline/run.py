"""A training run, from a command's arguments to a workspace that is up to date."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from docseam.pipeline import data, graph, listing, versioning
from docseam.pipeline.mishaps import alone_in, full_disk_named
from docseam.pipeline.starter import starter_for
from docseam.registry import drift, refs
from docseam.runtime.files import read_json
from docseam.runtime.imports import quickly
from docseam.workspace import graph_file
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
    """Bring a workspace up to date with these changes to its settings, and return what the user should hear of it."""
    settings = configured(workspace, sources, models, assignments)
    params = settings.checked()
    with full_disk_named(workspace), alone_in(workspace):
        stage_graph = listing.graph_for(graph_file.shipped(), workspace.root, params.sources)
        versioning.set_up(workspace, settings.text(), stage_graph, params.sources.values())
        versioning.remove_others(workspace.root / data.INGESTED, params.sources)
        versioning.remove_others(workspace.root / data.MODELS, params.model_names)
        refs.versions(workspace)  # a registry that does not answer shows now, not after the training
        warnings = drift.report(workspace)
        with graph.opened(workspace, params) as stages:
            if stages.due:
                _run_flow(stages)
            else:
                for name in filter(stages.source_absent, stages.stages):
                    data.say(f"{name}: {stages.run(name)}")
                data.say(f"All {len(stages.stages)} stages are up to date.")
            folders = [*(data.INGESTED / name for name in params.sources), data.READ]
            unreadable = [entry for folder in folders for entry in read_json(folder / data.UNREADABLE)]
    return Trained(bool(stages.due), unreadable, warnings)


def _run_flow(stages: graph.Graph) -> None:
    # Prefect reads this on import. Its log goes to its server: the stages speak for themselves here.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with starter_for(stages.due):
        with quickly():
            from docseam.pipeline.flow import run_flow
        run_flow(stages)
