"""dvc.yaml must name the code that shapes each stage's output, or a change to it would leave a stale result."""

import grimp
import pytest
import yaml

from docseam import defaults

STAGES = {
    name: stage.get("do", stage)
    for name, stage in yaml.safe_load((defaults.FOLDER / "dvc.yaml").read_bytes())["stages"].items()
}
# These decide where and how work runs, not what comes of it. Settings are tracked by value.
PLUMBING = {"errors", "runtime", "workspace", "defaults"}


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph("docseam", exclude_type_checking_imports=True, cache_dir=None)


def named_rooms(stage):
    return {dep.removeprefix("${code}/") for dep in STAGES[stage]["deps"] if dep.startswith("${code}/")}


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_names_the_rooms_that_it_imports(stage, imports):
    modules = imports.find_modules_directly_imported_by(f"docseam.pipeline.stages.{stage}")
    assert {module.split(".")[1] for module in modules} - PLUMBING <= named_rooms(stage)
    assert all((defaults.FOLDER.parent / room).is_dir() for room in named_rooms(stage))


@pytest.mark.parametrize("stage", ["read", "rescan", "augment"])
def test_a_stage_that_reads_pages_names_the_readers(stage):
    assert {"pages", "ocr"} <= named_rooms(stage)
