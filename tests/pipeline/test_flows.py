"""The deployments of flows/, against a real Prefect server."""

import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from pipelines import PER_TYPE, TYPES, free_port, running, server
from support import copy_workspace, docseam, until

from docseam.demo.archive import write_archive, write_dossier
from docseam.errors import UsageError
from docseam.pipeline import data
from docseam.pipeline.dask_runner import dask_runner
from docseam.registry import refs
from docseam.runtime.files import read_json
from docseam.workspace.paths import Workspace

DEPLOYMENTS = Path(__file__).parents[2] / "flows/deployments.py"


class Served:
    """A workspace whose deployments are running."""

    def __init__(self, api, folder):
        self.api, self.root, self.inbox = api, folder / "workspace", folder / "inbox"

    def deployment(self, flow):
        return until(lambda: (got := self.api.get(f"/deployments/name/{flow}/workspace")).is_success and got.json())

    def run(self, flow, **parameters):
        """Now, as its schedule would. Returns the state in which it ends."""
        address = f"/deployments/{self.deployment(flow)['id']}/create_flow_run"
        # SQLite is busy for a moment while the runner registers its deployments again.
        made = until(
            lambda: (got := self.api.post(address, json={"parameters": parameters})).is_success and got.json(), 60
        )

        def ended():
            state = self.api.get(f"/flow_runs/{made['id']}").json()["state"]
            return state["type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED") and state

        state = until(ended)
        assert state["type"] == "COMPLETED", state
        return state


def own_cluster(tally):
    """Settings for a cluster on loopback, whose worker writes down how many tasks it ran when it is stopped."""
    preload = f"def dask_teardown(worker): open({str(tally)!r}, 'w').write(str(worker.state.executed_count))"
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 1}
    return {"cluster_class": "distributed.LocalCluster", "cluster_kwargs": options | {"preload": [preload]}}


@pytest.fixture(scope="module")
def served(first_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("flows")
    copy_workspace(first_run.root, folder / "workspace")
    (folder / "inbox").mkdir()
    env = {"PREFECT_HOME": str(folder / "prefect"), "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
    # Its background services poll all the time, and runs that are asked for need none of them.
    command = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--no-ui", "--no-services"]
    with ExitStack() as stack:
        start = partial(server, command, folder / "server.log", "/api", env, free_port())
        api = stack.enter_context(start())
        env |= {"PREFECT_API_URL": str(api.base_url).rstrip("/"), "PREFECT_RUNNER_POLL_FREQUENCY": "1"}
        options = ["--workspace", "workspace", "--inbox", "inbox", "--every", 3600, "--quiet-seconds", 0]
        with running([sys.executable, DEPLOYMENTS, *options], folder / "runner.log", env):
            served = Served(api, folder)
            served.deployment("docseam-watch")
            stack.close()  # so every test here is also one of a runner that has outlived its server
            until(lambda: "Lost Prefect's server" in (folder / "runner.log").read_text())
            served.api = stack.enter_context(start())
            yield served


def test_both_deployments_have_a_schedule(served):
    retrain, watch = (served.deployment(flow)["schedules"][0] for flow in ("docseam-retrain", "docseam-watch"))
    assert (retrain["schedule"]["cron"], watch["schedule"]["interval"]) == ("0 3 * * *", 3600)
    assert retrain["active"] and watch["active"]


def test_what_arrives_is_split_on_a_cluster_of_the_runs_own(served, tmp_path):
    truth = write_dossier(served.inbox / "scan.pdf", TYPES, documents=4, scanned=0)
    (served.inbox / "broken.pdf").write_text("no PDF")
    assert served.run("docseam-watch", dask=own_cluster(tmp_path / "tally"))["message"] == "1 split, 1 refused."
    assert int((tmp_path / "tally").read_text()) >= 2
    [row] = map(read_json, served.root.glob("out/scan-*.json"))
    assert row["pages"] == truth[-1][1]
    assert sorted(map(str, served.root.glob("out/scan-*/*.pdf"))) == [found["path"] for found in row["documents"]]


@pytest.mark.slow
def test_a_grown_archive_is_retrained_and_promoted_and_a_rollback_holds(served, tmp_path):
    root, workspace = served.root, Workspace(served.root)
    before = pd.read_csv(root / data.LEDGER)
    write_archive(root / "data/archive", TYPES + 1, PER_TYPE + 1, scanned=0)
    ended = served.run("docseam-retrain", dask=own_cluster(tmp_path / "tally"))
    assert "svm (version 2) replaces svm (version 1)" in ended["message"]
    assert int((tmp_path / "tally").read_text()) >= TYPES + PER_TYPE + 1  # a task for each new document
    [run] = served.api.post("/flow_runs/filter", json={"flows": {"name": {"any_": ["docseam-train"]}}}).json()
    assert run["state_type"] == "COMPLETED"

    after, decision = pd.read_csv(root / data.LEDGER), read_json(root / data.PROMOTION)
    assert (len(after.merge(before)), len(after)) == (len(before), (TYPES + 1) * (PER_TYPE + 1))
    assert decision["protocols"]["different_types"]["documents"] == after["partition"].eq("test").sum()
    assert decision["scores"]["document_accuracy"]["champion"] < decision["scores"]["document_accuracy"]["challenger"]
    assert sorted(row["added"] for row in decision["data"].values()) == [1] * TYPES + [PER_TYPE + 1]
    assert "Documents since the champion was trained" in (root / data.REPORT).read_text()

    assert docseam("rollback", cwd=root).stdout == "Champion: svm (version 1), in place of svm (version 2)\n"
    assert served.run("docseam-retrain")["name"] == "Unchanged"
    assert [(version.champion, version.tags["decision"]) for version in refs.versions(workspace)] == [
        (False, "rolled back"),
        (True, "promoted"),
    ]


@pytest.mark.parametrize("settings", [{}, [], {"cluster_class": "absent.Cluster"}, {"address": "a", "workers": 2}])
def test_wrong_dask_settings_are_named(settings):
    with pytest.raises(UsageError, match="not those of prefect-dask"):
        dask_runner(settings)


@pytest.mark.slow
def test_the_retrain_flow_can_be_called_without_a_server(first_run, tmp_path):
    root = copy_workspace(first_run.root, tmp_path / "workspace")
    (root / data.REPORT).unlink()
    call = f"import deployments; print(deployments.retrain({str(root)!r}, return_state=True).message)"
    env = os.environ | {"PREFECT_HOME": str(tmp_path / "prefect"), "PYTHONPATH": str(DEPLOYMENTS.parent)}
    env["PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS"] = "300"  # other tests share the cores
    assert "is the first champion" in subprocess.check_output([sys.executable, "-c", call], env=env, text=True)
    assert (root / data.REPORT).exists()
