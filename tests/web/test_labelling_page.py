"""From a heap of files to a trained model, in Chromium."""

import re

import yaml
from browsing import MARKUP, OUT_OF_REACH, button, press
from playwright.sync_api import expect
from serving import serve
from support import copy_workspace, until

from docseam.demo.archive import write_archive

TRAIN_EXTRA = ("prefect", "dvc", "mlflow", "torch", "sklearn", "scipy", "pandas", "pyarrow", "ruamel")


def kind_of(name):
    return name.rpartition("_")[0]


def names_in(tab):
    return tab.locator(".tile [aria-pressed]").evaluate_all("(tiles) => tiles.map((tile) => tile.title)")


def name_group(tab, name):
    """Names what is in view, and returns how many that was."""
    expect(tab.locator(".tile").first).to_have_class(re.compile("seen"))
    tab.locator("#last").evaluate("(bar) => bar.replaceChildren()")
    tab.locator("#naming input").fill(name)
    press(tab, "Enter")
    expect(tab.locator("#last")).to_contain_text(name)
    return int(re.search(r"\d+", tab.locator("#last").text_content())[0])


def rename(tab, old, new):
    tab.get_by_label(f"Rename or merge {old}", exact=True).press("Enter")
    tab.keyboard.insert_text(new)
    press(tab, "Enter")
    expect(tab.locator("#last")).to_contain_text(re.compile(f"{re.escape(old)} (in)?to {re.escape(new)}"))


def test_a_heap_is_named_in_groups_on_the_plain_install(visit, tmp_path):
    write_archive(tmp_path / "heap", types=3, per_type=8, scanned=0)
    kinds = sorted(folder.name for folder in (tmp_path / "heap").iterdir())
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({TRAIN_EXTRA}))")
    with serve(tmp_path / "workspace", env={"PYTHONPATH": str(tmp_path)}) as server:
        tab = visit(server)
        tab.on("dialog", lambda question: question.accept())
        assert "nothing to learn from" in server.post("/v1/training").json()["error"]
        expect(tab.locator("#empty")).to_contain_text("Name the documents")
        tab.set_input_files("#folder", tmp_path / "heap")
        expect(tab.locator("#uploaded")).to_have_text("24 added")
        button(tab, "Next: name them in groups").click()
        tab.get_by_label("Each file is one document").check()
        expect(tab.locator("#groups header")).to_contain_text("24 in all have no type")

        # In a small window, those below the edge are not named. Nor is one that is taken out.
        tab.set_viewport_size({"width": 400, "height": 560})
        assert tab.evaluate(OUT_OF_REACH) == []
        shown = names_in(tab)
        tab.locator(".tile [aria-pressed]").nth(1).click()
        assert name_group(tab, "slip") == len(server.labels()) < len(shown) - 1
        assert shown[0] in server.labels()
        assert not {shown[1], shown[-1]} & server.labels().keys()
        button(tab, "Undo").click()
        until(lambda: not server.labels())
        expect(tab.locator(".tile")).to_have_count(len(shown))

        tab.set_viewport_size({"width": 1280, "height": 800})
        while tab.locator("#naming").is_visible():
            shown, odd = names_in(tab), tab.locator("#tiles.picking").count()
            for tile, name in zip(tab.locator(".tile [aria-pressed]").all(), shown, strict=True):
                if (kind_of(name) == kind_of(shown[0])) == bool(odd):
                    tile.press("Space")
            expect(tab.locator("[data-do=nameGroup]")).not_to_contain_text("seen")
            name_group(tab, kind_of(shown[0]))
        labels = server.labels()
        assert (len(labels), {bundle["status"] for bundle in server.listed()}) == (24, {"accepted"})
        assert all([span.type for span in spans] == [kind_of(name)] for name, spans in labels.items())

        button(tab, "Training").click()
        expect(tab.locator("#outcome")).to_contain_text("pip install")
        rename(tab, kinds[0], MARKUP)
        expect(tab.locator("tbody td:nth-child(2)")).to_have_text(["8"] * 3)
        assert not (server.workspace / "params.yaml").exists()

        rename(tab, kinds[1], kinds[2])
        expect(tab.locator("tbody td:nth-child(2)")).to_have_text(["8", "16"])
        assert {spans[0].type for spans in server.labels().values()} == {MARKUP, kinds[2]}


def test_training_tells_its_outcome_and_a_learnt_type_is_renamed_through_the_settings(first_run, visit, tmp_path):
    """The workspace is up to date, so that the real command has no stage to run."""
    root = copy_workspace(first_run.root, tmp_path / "workspace")
    params, settings = root / "params.yaml", f"# mine\n{(root / 'params.yaml').read_text()}"
    kinds = sorted(folder.name for folder in (root / "data/archive").iterdir())
    with serve(root) as server:
        tab = visit(server, "/#training")
        tab.on("dialog", lambda question: question.accept())
        train, outcome = tab.locator("#training [data-do=train]"), tab.locator("#outcome")
        params.write_text(settings)
        train.press("Enter")
        button(tab, "Stop").click()
        expect(outcome).to_contain_text("Training was stopped")
        train.press("Enter")
        expect(outcome).to_contain_text(re.compile(r"Of \d+ documents .* named \d+% right. It is now in use."))
        params.write_text(f"{settings}sed: 1")
        train.press("Enter")
        expect(tab.locator("#outcome.failed")).to_contain_text("did you mean 'seed'?")

        params.write_text(settings)
        rename(tab, kinds[0], "first")
        rename(tab, "first", kinds[1])
        expect(tab.locator("tbody td:nth-child(2)")).to_have_text(["20", "10", "10"])
        assert yaml.safe_load(params.read_text())["rename"] == {kinds[0]: kinds[1], "first": kinds[1]}
        assert params.read_text().startswith("# mine")
        added = server.add(min((root / "data/archive" / kinds[0]).glob("*.pdf")).read_bytes())
        assert added["suggested"][0]["likely_type"] == kinds[1]
        assert server.post("/v1/types/rename", json={"old": kinds[2], "new": "first"}).status_code == 422
