"""When the model that comes with docseam is used, and when that would be a silent switch."""

import pytest
from support import copy_workspace, docseam, json_lines

from docseam.demo.archive import write_dossier
from docseam.errors import UsageError
from docseam.models.model import GENERAL_FOLDER
from docseam.registry import refs
from docseam.workspace.paths import Workspace


def test_a_bundle_is_split_in_any_folder_without_training(tmp_path):
    truth = write_dossier(tmp_path / "bundle.pdf", documents=3, scanned=0)
    (tmp_path / "mlruns").mkdir()
    (tmp_path / "mlruns" / "mlflow.db").write_text("another project's")
    [line] = json_lines(docseam("split", "bundle.pdf", "--json", cwd=tmp_path))
    assert (line["model"], line["documents"][-1]["last_page"]) == ("general", truth[-1][1])
    assert {document["type"] for document in line["documents"]} == {"unknown"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bundle.pdf", "mlruns", "out"]


def test_general_is_used_by_name_or_without_a_champion_but_never_for_a_typing_error(first_run, tmp_path):
    trained = Workspace(copy_workspace(first_run.root, tmp_path / "trained"))
    (tmp_path / "empty").mkdir()
    assert refs.resolve("general", trained) == refs.resolve(None, Workspace(tmp_path / "empty")) == GENERAL_FOLDER
    assert refs.resolve(None, trained).is_relative_to(trained.mlruns)
    for place in (tmp_path / "traned", trained.root / "data"):
        with pytest.raises(UsageError, match="is no workspace"):
            refs.resolve(None, Workspace(place))
    with pytest.raises(UsageError, match="has no stream model"):
        refs.resolve("stream", trained)
