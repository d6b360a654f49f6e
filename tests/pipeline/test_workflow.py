"""The shell steps of the GitHub workflow, run as GitHub would with no variable or secret set."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from pipelines import ran, tool
from retraining import decide, states
from support import copy_workspace

from docseam.pipeline import data
from docseam.workspace.experiment import NAME
from docseam.workspace.paths import Workspace

REPOSITORY = Path(__file__).parents[2]
WORKFLOW = yaml.safe_load((REPOSITORY / ".github/workflows/retrain.yml").read_bytes())


def run_steps(job, names, root, summary):
    job = WORKFLOW["jobs"][job]
    values = (WORKFLOW["env"] | job["env"]).items()
    env = {key: value if "${{" not in value else value.split("'")[1] if "'" in value else "" for key, value in values}
    env |= {"GITHUB_STEP_SUMMARY": str(summary), "RUNNER_TEMP": str(summary.parent)}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    scripts = {step["name"].split()[0]: step["run"] for step in job["steps"] if "run" in step}
    commands = (["bash", "-eo", "pipefail", "-c", scripts[name]] for name in names)
    return [subprocess.run(each, cwd=root, env=os.environ | env, capture_output=True, text=True) for each in commands]


def test_a_change_of_settings_starts_it_and_it_says_when_there_is_no_champion(tmp_path):
    watched = WORKFLOW[True]["push"]["paths"]  # YAML reads `on` as true
    assert (REPOSITORY / "params.yaml").resolve().relative_to(REPOSITORY.resolve()).as_posix() in watched
    [named] = run_steps("retrain", ["Name"], tmp_path, tmp_path / "summary")
    assert (named.returncode, (tmp_path / "summary").read_text().splitlines()[-1]) == (0, "There is no champion yet.")


@pytest.mark.slow
def test_a_poor_model_fails_a_pull_request_and_without_gates_loses_to_the_champion(first_run, tmp_path):
    root, summary = copy_workspace(first_run.root, tmp_path / "workspace"), tmp_path / "summary"
    tool(root, "git", "config", "--unset", "docseam.commit")  # as in a checkout
    (root / "params.yaml").write_text(poor := (root / "params.yaml").read_text().replace("words: 1500", "words: 1"))
    steps = run_steps("check", ["Fetch", "Validate", "Train,", "Summarise"], root, summary)
    assert [step.returncode for step in steps] == [0, 0, 4, 0], [step.stderr for step in steps]
    assert ran(steps[2].stderr) == ["vectorize", "train_svm", "evaluate", "register"]
    assert "below gates.min_" in steps[2].stderr and "fails a gate" in (root / data.REPORT).read_text()
    [row] = [line for line in summary.read_text().splitlines() if "svm.test.document_accuracy" in line]
    assert float(row.split("|")[-2]) < -0.5 and "svm (version 2) fails a gate" in summary.read_text()
    assert WORKFLOW["jobs"]["check"]["env"][NAME]  # so it would not have promoted a good one either

    (root / "params.yaml").write_text(poor)
    assert "stays the champion: it is worse" in decide(Workspace(root))["why"]
    assert states(Workspace(root)) == ["champion", "not promoted"]
