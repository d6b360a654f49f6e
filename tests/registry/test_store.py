"""A workspace's own store: the pointer, a move, and an older schema."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import mlflow
import pytest
from alembic import command
from mlflow.store.db.utils import _get_alembic_config
from retraining import retrain, states
from support import copy_workspace

from docseam.errors import DocseamError
from docseam.mailroom import champion
from docseam.registry import promotion, refs, store
from docseam.registry.client import Registry
from docseam.runtime.workers import Workers
from docseam.workspace.finding import POINTER, STORE
from docseam.workspace.paths import Workspace


@pytest.fixture(scope="module")
def two_versions(first_run, tmp_path_factory):
    workspace = Workspace(copy_workspace(first_run.root, tmp_path_factory.mktemp("two") / "workspace"))
    assert retrain(workspace, "svm.c=2")["promoted"]
    return workspace


@pytest.fixture
def moved(two_versions, tmp_path):
    return Workspace(copy_workspace(two_versions.root, tmp_path / "moved 100% (café)"))


def hashes(workspace):
    return [version.tags["model_hash"] for version in reversed(refs.versions(workspace, mend=False))]


def test_a_moved_workspace_splits_without_mlflow_or_the_pipeline(moved):
    script = """import docseam, sys
with docseam.load(workspace=sys.argv[1], workers=1) as splitter:
    print(splitter.folder, [name for name in ("mlflow", "docseam.pipeline") if name in sys.modules])"""
    printed = subprocess.check_output([sys.executable, "-c", script, moved.root], text=True)
    assert printed == f"{refs.versions(moved, mend=False)[0].folder}/data/final []\n"
    assert printed.startswith(str(moved.root))


def test_mending_a_move_keeps_all_that_mlflow_knew_and_leaves_the_old_place_alone(two_versions, moved):
    def described(workspace):
        registry = Registry(workspace)
        runs = [(one, registry.client.get_run(one.run).data) for one in registry.versions()]
        files = [[file.path for file in registry.client.list_artifacts(one.run)] for one, _ in runs]
        return [(one.number, one.champion, one.tags, run.params, run.metrics) for one, run in runs], files

    before, files = described(two_versions), sorted(two_versions.mlruns.rglob("*"))
    assert described(moved) == before
    assert Registry(moved).client.get_model_version_download_uri("docseam", "2").startswith(str(moved.root))
    retrain(moved, "svm.c=3")
    assert states(moved) == ["promoted", "promoted", "champion"]
    assert len(Registry(moved).client.search_experiments(filter_string="name LIKE 'docseam%'")) == 3  # for two moves
    assert sorted(two_versions.mlruns.rglob("*")) == files
    first, second = (one.folder / "code/docseam.zip" for one in refs.versions(moved)[:2])
    assert first.samefile(second)


def test_serve_follows_an_alias_that_mlflow_moved_but_does_not_wait_for_a_training_run(moved, monkeypatch):
    monkeypatch.setattr(champion, "FRESH_SECONDS", 0)
    first, second = hashes(moved)
    with Workers(1) as workers:
        followed = champion.Champion(None, moved, workers)
        with store.locked(moved):
            store.client_of(moved.root / STORE).set_registered_model_alias("docseam", "champion", "1")
            assert second.startswith(followed.current().id)
        assert first.startswith(followed.current().id)


def test_a_store_without_a_pointer_gives_its_champion_also_without_mlflow(moved, monkeypatch):
    def found(ref, plain):
        (moved.root / POINTER).unlink(missing_ok=True)
        with monkeypatch.context() as patch:
            if plain:
                patch.setitem(sys.modules, "mlflow", None)
            return refs.model_hash(refs.resolve(ref, moved))

    first, second = hashes(moved)
    assert [found(None, True), found("svm", True), found(None, False)] == [second] * 3
    promotion.roll_back(moved)
    with pytest.raises(DocseamError, match="'train' extra"):
        found(None, True)
    assert found(None, False) == first
    monkeypatch.setitem(sys.modules, "mlflow", None)
    assert refs.model_hash(refs.resolve(None, moved)) == first  # the pointer is back


def test_an_older_schema_is_migrated_with_a_backup_and_a_newer_one_is_left_alone(moved, tmp_path):
    old = shutil.copy(moved.root / STORE, tmp_path / "old.db")
    command.downgrade(_get_alembic_config(f"sqlite:///{old}"), "-1")
    shutil.copy(old, moved.root / STORE)
    assert states(moved) == ["promoted", "champion"]
    [backup] = moved.mlruns.glob("mlflow.db.before-*")
    with closing(sqlite3.connect(backup)) as kept, closing(sqlite3.connect(old)) as original:
        assert list(kept.iterdump()) == list(original.iterdump())

    with closing(sqlite3.connect(moved.root / STORE)) as newer, newer:
        newer.execute("UPDATE alembic_version SET version_num = 'future'")
    content = (moved.root / STORE).read_bytes()
    with pytest.raises(DocseamError, match=f"MLflow {mlflow.__version__} cannot migrate .* upgrade this one"):
        refs.versions(moved)
    assert (moved.root / STORE).read_bytes() == content
