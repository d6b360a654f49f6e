"""dvc.yaml must name the code that shapes each stage's output, or a change to it would leave a stale result."""

from pathlib import Path

import grimp
import pytest
import yaml

from docseam.workspace import graph_file

STAGES = {name: stage.get("do", stage) for name, stage in yaml.safe_load(graph_file.shipped())["stages"].items()}
# These decide where and how work runs, not what comes of it. Settings are tracked by value.
PLUMBING = {"errors", "runtime", "workspace", "defaults"}
IDLE = {("docseam.pipeline.data", "docseam.models.model")}  # for stages that import the models themselves


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph("docseam", exclude_type_checking_imports=True, cache_dir=None)


def rooms_used(stage, imports):
    found, waiting = set(), {f"docseam.pipeline.stages.{stage}"}
    while waiting:
        found.add(module := waiting.pop())
        waiting |= {
            other
            for other in imports.find_modules_directly_imported_by(module) - found - {"docseam"}
            if other.split(".")[1] not in PLUMBING and (module, other) not in IDLE
        }
    return {module.split(".")[1] for module in found}


@pytest.mark.parametrize("stage", [name for name in STAGES if name != "link"])
def test_a_stage_names_every_room_that_it_imports_however_indirectly(stage, imports):
    named = {dep.removeprefix("${code}/") for dep in STAGES[stage]["deps"] if dep.startswith("${code}/")}
    assert named == rooms_used(stage, imports)


def test_the_stages_stand_in_the_order_of_running():
    written_later = set()
    for name, stage in reversed(STAGES.items()):
        written_later |= graph_file.outputs(yaml.safe_dump({"stages": {name: stage}})).keys()
        deps = set(map(Path, stage.get("deps", [])))
        assert not [path for path in written_later if deps & {path, *path.parents}], name
