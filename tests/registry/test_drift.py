"""The warning that incoming bundles have changed."""

from types import SimpleNamespace

from support import copy_workspace

from docseam.registry import drift, refs
from docseam.runtime.files import read_json
from docseam.workspace.paths import Workspace


def test_drift_is_reported_when_types_shift_or_more_needs_review(first_run, tmp_path):
    workspace = Workspace(copy_workspace(first_run.root, tmp_path / "workspace"))
    model, section = refs.resolve(None, workspace), workspace.reports / "sections/drift.json"

    def arrive(bundles, types, flagged):
        documents = [SimpleNamespace(type=kind, needs_review=kind in flagged, last_page=9) for kind in types]
        for _ in range(bundles):
            drift.record(workspace, model, SimpleNamespace(documents=documents))
        return drift.report(workspace)

    assert arrive(2 * drift.RECENT, "aabb", "") == []
    assert arrive(1, "cccc", "c") == []
    found = arrive(drift.RECENT, "aacc", "c")
    assert "50% of the documents in the latest 50 bundle(s) need review, against 1% of the bundles before" in found[0]
    assert [line.split(" are ")[1] for line in found[-2:]] == ["b, against 50% before.", "c, against 1% before."]
    assert read_json(section)["paragraphs"][:-1] == found
    assert arrive(drift.KEPT, "aabb", "") == []
    assert not section.exists()
