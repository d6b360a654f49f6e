"""dvc.yaml must name the code that shapes each stage's output, or a change to it would leave a stale result."""

from pathlib import Path

import grimp
import pytest
import yaml

from docseam import defaults

CODE = ".docseam/code/"
STAGES = {
    name: stage.get("do", stage)
    for name, stage in yaml.safe_load((defaults.FOLDER / "dvc.yaml").read_bytes())["stages"].items()
}
# These decide where and how work runs, not what comes of it. Settings are tracked by value.
PLUMBING = {"errors", "files", "workers", "processes", "cluster", "locations", "privacy", "defaults"}
PLUMBING |= {"pipeline.params", "pipeline.workspace", "pipeline.versioning", "pipeline.store"}
# Imports that are there for a type or for one small function.
INCIDENTAL = {
    "pages.page": {"ocr.engine"},
    "pages.table": {"ocr.engine"},
    "pipeline.data": {"corpus.corpus", "models.model"},
    "pipeline.refs": {"models.model"},
    "corpus.reading": {"corpus.ingest"},
    "evaluation.speed": {"corpus.ingest", "pages.reader", "pages.scan"},
    "evaluation.report.pictures": {"corpus.ingest"},
}


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph("docseam", exclude_type_checking_imports=True, cache_dir=None)


def unlisted(stage, imports):
    found, waiting = set(), [f"pipeline.stages.{stage}"]
    while waiting:
        found.add(module := waiting.pop())
        imported = {
            name.removeprefix("docseam.") for name in imports.find_modules_directly_imported_by(f"docseam.{module}")
        }
        waiting += imported - found - PLUMBING - INCIDENTAL.get(module, set()) - {"docseam"}
    files = [Path(*module.split(".")) for module in found]
    files = [
        path / "__init__.py" if (defaults.FOLDER.parent / path).is_dir() else path.with_suffix(".py") for path in files
    ]
    return sorted(str(file) for file in files if not any(map(file.is_relative_to, listed(stage))))


def listed(stage):
    return [Path(dep.removeprefix(CODE)) for dep in STAGES[stage]["deps"] if dep.startswith(CODE)]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_lists_the_code_that_it_imports(stage, imports):
    assert unlisted(stage, imports) == []
    assert [path for path in listed(stage) if not (defaults.FOLDER.parent / path).exists()] == []


def test_stages_list_the_code_that_they_load_by_name():
    for stage, package in [
        ("read", "ocr"),
        ("rescan", "ocr"),
        ("augment", "ocr"),
        ("evaluate", "models"),
        ("promote", "models"),
    ]:
        assert Path(package) in listed(stage)
