"""A team's own MLflow server, with PostgreSQL behind it and the artifacts in S3."""

import os
import shutil
import signal
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import psycopg2
import pytest
from clustering import s3_server
from pipelines import free_port, running, server
from retraining import retrain, states
from serving import serve
from support import copy_workspace, docseam, until

from docseam.registry import promotion, refs
from docseam.workspace.paths import Workspace

POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin/postgres"), default=None)


@contextmanager
def postgres(log):
    """Yields its URI. It refuses to run as root, and that other user must be able to enter its folder."""
    user = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
    with TemporaryDirectory(prefix="docseam-postgres-") as folder:
        if user:
            shutil.chown(folder, "nobody")
        with running(
            [*user, POSTGRES.with_name("initdb"), "--no-sync", "-A", "trust", "-U", "team", folder], log
        ) as made:
            assert made.wait() == 0, log.read_text()
        uri = f"postgresql+psycopg2://team@127.0.0.1:{(port := free_port())}/postgres"

        def answers():
            with suppress(psycopg2.OperationalError):
                return psycopg2.connect(uri.replace("+psycopg2", "")).close() is None

        with running([*user, POSTGRES, "-F", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", ""], log):
            until(answers, 60)
            yield uri


@pytest.mark.skipif(not (POSTGRES and shutil.which("weed")), reason="PostgreSQL or SeaweedFS is not installed")
@pytest.mark.slow
def test_train_promote_rollback_and_serve_use_the_server_and_outlast_it(first_run, tmp_path, monkeypatch):
    workspace = Workspace(copy_workspace(first_run.root, tmp_path / "workspace"))
    (tmp_path / "s3").mkdir()
    with postgres(tmp_path / "postgres.log") as database, s3_server(tmp_path / "s3") as store:
        command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--workers", 1]
        command += ["--backend-store-uri", database, "--artifacts-destination", "s3://archive/mlflow"]
        with server(command, tmp_path / "log", "", {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}) as mlflow:
            monkeypatch.setenv("MLFLOW_TRACKING_URI", str(mlflow.base_url))
            assert "Champion: svm (version 1)" in docseam("train", cwd=workspace.root).stdout
            assert retrain(workspace, "svm.c=2")["promoted"] and store.glob("archive/mlflow/**/model.json")
            second, first = (version.tags["model_hash"][:12] for version in refs.versions(workspace))
            with serve(tmp_path / "s3") as served:  # any folder will do

                def model():
                    return served.get("/healthz", timeout=10).json()["model"]["id"]

                assert model() == second
                promotion.roll_back(workspace)
                until(lambda: model() == first)
                promotion.promote(workspace, 2)
                until(lambda: model() == second)
                assert states(workspace) == ["promoted", "champion"]
                for process in [*psutil.Process(mlflow.process.pid).children(recursive=True), mlflow.process]:
                    process.send_signal(signal.SIGSTOP)  # so that it takes connections, and never answers
                assert [model() for _ in range(50)] == [second] * 50
