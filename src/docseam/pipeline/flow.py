"""The Prefect flow: each stage of `dvc.yaml` is a task that has DVC reproduce it."""

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from docseam.errors import CheckFailed
from docseam.pipeline import data
from docseam.pipeline.graph import Graph
from docseam.pipeline.orchestrator import prefect_server


def run_flow(graph: Graph) -> None:
    """Run each stage that is out of date, and say so of the others."""

    @flow(name="docseam-train", persist_result=False)
    def reproduce(workspace: str) -> None:
        for number, name in enumerate(graph.stages, 1):
            data.say(f"[{number}/{len(graph.stages)}] {name}")
            if remark := run_stage.with_options(task_run_name=name)(name):
                data.say(f"{name}: {remark}")

    @task(name="stage", persist_result=False, cache_policy=NO_CACHE)
    def run_stage(name: str) -> str:
        try:
            return graph.run(name)
        except CheckFailed:
            if name == "promote":  # DVC goes no further than a failed gate, which is just when the report is wanted
                from docseam.pipeline.stages import report

                report.run(graph.params, gate_failed=True)
                data.say(f"Report: {graph.workspace.root / data.REPORT}")
            raise

    with prefect_server(graph.workspace.private):
        reproduce(str(graph.workspace.root))
