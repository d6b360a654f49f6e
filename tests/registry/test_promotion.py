"""Which model is the champion after a training run, an experiment, or a person's decision."""

import numpy as np
import pytest
from retraining import decide, retrain, states
from support import copy_workspace, docseam

from docseam.errors import CheckFailed, UsageError
from docseam.registry import promotion, refs
from docseam.registry.client import Registry
from docseam.workspace.finding import RECORD
from docseam.workspace.paths import Workspace


@pytest.fixture
def trained(first_run, tmp_path):
    return Workspace(copy_workspace(first_run.root, tmp_path / "workspace"))


def test_scrambled_labels_keep_the_champion_until_a_person_promotes(trained):
    decision = retrain(
        trained, change=lambda table: table.assign(type=np.random.default_rng(0).permutation(table["type"]))
    )
    assert "svm (version 1) stays the champion: the comparison cannot speak, as" in decision["why"]
    assert "of 40 labels have changed" in decision["why"] and "`docseam promote 2`" in decision["why"]
    assert states(trained) == ["champion", "not promoted"]
    assert not refs.needs_judging(trained, decision)

    assert docseam("promote", 2, cwd=trained.root).stdout == "Champion: svm (version 2), in place of svm (version 1)\n"
    assert decide(trained)["why"] == "svm (version 2) is the champion."
    with pytest.raises(UsageError, match="there is no version 3"):
        promotion.promote(trained, 3)
    promotion.roll_back(trained)
    assert states(trained) == ["champion", "rolled back"]


def test_corrected_labels_promote_and_lost_types_do_not(trained):
    def corrected(table):
        first, second = sorted(set(table["type"]))[:2]
        table.loc[table[table["type"] == first].groupby("partition").head(1).index[:2], "type"] = second
        return table

    assert "replaces svm (version 1)" in retrain(trained, change=corrected)["why"]
    decision = retrain(trained, change=lambda table: table[table["type"].isin(sorted(set(table["type"]))[:2])])
    assert "it lacks 2 of the champion's types" in decision["why"]
    assert states(trained) == ["promoted", "champion", "not promoted"]


def test_an_experiment_registers_and_only_a_training_run_promotes(trained, tmp_path, monkeypatch):
    copy = Workspace(copy_workspace(trained.root, tmp_path / "as with --temp"))
    with monkeypatch.context() as patch:
        patch.setenv("DVC_EXP_NAME", "trial")
        patch.setenv("DVC_ROOT", str(trained.root))
        decision = retrain(copy, "svm.c=2")
    assert (decision["promoted"], decision["against"], decision["experiment"]) == (False, 1, "trial")
    assert (states(trained), states(copy)) == (["champion", None], ["champion"])
    assert refs.needs_judging(trained, decision)
    assert retrain(trained, "svm.c=2")["settings"] == {"svm.c": ["1.0", "2.0"]}
    assert states(trained) == ["promoted", "champion"]

    Registry(trained).client.set_registered_model_alias("docseam", "champion", "1")  # as in MLflow's UI
    assert "it was rolled back" in decide(trained)["why"]
    assert states(trained) == ["champion", "rolled back"]


def test_a_failed_gate_is_recorded_with_the_champion_that_stays(trained):
    scores = trained.reports / "scores.json"
    scores.write_text(scores.read_text().replace('"document_accuracy": 1.0', '"document_accuracy": 0.5'))
    with pytest.raises(CheckFailed):
        decide(trained, "gates.min_document_accuracy=0.9")
    decision = decide(trained, stages=())
    assert (decision["gate_failed"], decision["promoted"], decision["against"]) == (True, False, 1)


def test_a_rollback_holds_in_a_new_store_and_two_workspaces_there_keep_their_champions(trained, tmp_path, monkeypatch):
    other = Workspace(copy_workspace(trained.root, tmp_path / "other"))
    (other.root / RECORD).unlink()
    monkeypatch.setenv("MLFLOW_REGISTRY_URI", f"sqlite:///{tmp_path}/elsewhere.db")
    retrain(trained, "svm.c=2")
    promotion.roll_back(trained)
    first = refs.model_hash(refs.resolve(None, trained))
    assert not (tmp_path / "elsewhere.db").exists()

    monkeypatch.delenv("MLFLOW_REGISTRY_URI")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/shared.db")
    assert "it was rolled back" in decide(trained)["why"]
    assert retrain(other, "svm.c=3")["promoted"]
    assert (states(trained), states(other)) == (["champion", "rolled back"], ["promoted", "champion"])
    assert refs.model_hash(refs.resolve(None, trained)) == first != refs.model_hash(refs.resolve(None, other))


def test_a_folder_without_models_has_nothing_to_promote(tmp_path):
    for choose in (promotion.roll_back, promotion.promote):
        with pytest.raises(UsageError, match="no registered model"):
            choose(Workspace(tmp_path), 1)
    assert not list(tmp_path.iterdir())
