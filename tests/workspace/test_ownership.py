"""Training deletes and overwrites only what docseam made. Otherwise it stops before any change."""

from pathlib import Path

import pytest
from bundling import contents
from support import copy_workspace

from docseam.errors import UsageError
from docseam.pipeline.run import train
from docseam.workspace.configuring import configured
from docseam.workspace.paths import Workspace

IN_THE_WAY = [
    *("data/models/mine.pkl", "data/models/bert/weights.bin", "data/ingested/raw.csv", "data/partitions/a.txt"),
    *("data/read/notes.txt", "data/vectors/words.npy", "reports/plots/figure.png", "reports/sections/mine.json"),
]
OWN_NAMES = [
    "reports/metrics.json",
    "reports/report.html",
    "data/ledger.csv",
    "dvc.yaml",
    "data/models/svm/final/model.json",
]


def put(root, name):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text("mine")


@pytest.mark.parametrize("name", [*IN_THE_WAY, *OWN_NAMES])
def test_a_users_file_in_the_way_is_named_and_nothing_changes(tmp_path, name):
    (source := tmp_path / "archive").mkdir()
    put(root := tmp_path / "project", name)
    with pytest.raises(UsageError, match=f"did not make: {name}"):
        train(Workspace(root), [source])
    assert contents(root) == {name: b"mine"} and len(list(root.iterdir())) == 1


@pytest.mark.parametrize("place", ["data/models", "data/models/archive", "data/ingested/a", "data", "."])
def test_a_source_is_never_where_training_writes(tmp_path, place):
    put(tmp_path / place, "invoice/a.pdf")
    with pytest.raises(UsageError, match="source"):
        train(Workspace(tmp_path), [tmp_path / place])
    assert list(contents(tmp_path)) == [(Path(place) / "invoice/a.pdf").as_posix()]


def test_a_trained_workspace_takes_neighbours_but_no_file_where_it_deletes(first_run, tmp_path):
    root = copy_workspace(first_run.root, tmp_path / "workspace")
    for name in ("data/mine.csv", "reports/mine.html", "data/models/.DS_Store"):
        put(root, name)
    configured(Workspace(root), [], None, [])
    for name in IN_THE_WAY:
        put(root, name)
        with pytest.raises(UsageError, match=f"did not make: {name}"):
            train(Workspace(root))
        (root / name).unlink()
    with (root / "dvc.yaml").open("a") as graph:
        graph.write("# my own stage\n")
    with pytest.raises(UsageError, match="was edited"):
        train(Workspace(root))
