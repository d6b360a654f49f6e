"""Labels an archive in Chromium as one unlabelled heap, counts the actions, and compares the model that results.

    python benchmarks/review_labelling.py ARCHIVE NEW_FOLDER [--set KEY=VALUE]...

The archive's labels play the person, who looks at every picture and makes no mistake. An action is a click, a key
command or a typed name. A fifth of each type is then removed again, the Train button trains on the rest, and
`docseam train` trains on the same files with all their labels. Both models are scored on that fifth.
"""

import argparse
import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from random import Random

import httpx
from playwright.sync_api import Locator, Page, expect, sync_playwright
from serving import DOCSEAM, served

from docseam.corpus.labels import read_labels
from docseam.runtime.files import file_digest
from docseam.workspace.settings import ParamsFile

HELD_OUT = 5  # one in so many
HOURS = 3600_000
SCORES = ("split_accuracy", "page_accuracy", "document_accuracy", "rescanned/document_accuracy")
TILES = "(tiles) => tiles.map((tile) => [tile.title, tile.parentElement.matches('.seen')])"
GLANCED = """() => [...document.querySelectorAll('.tile:not(.seen) [aria-pressed]')].every((tile) => {
    const [own, view] = [tile, document.querySelector('#tiles')].map((box) => box.getBoundingClientRect());
    return Math.min(own.bottom, view.bottom) - Math.max(own.top, view.top) <= 0.51 * own.height;
})"""


class Person:
    def __init__(self, tab: Page, truth: dict[str, str]) -> None:
        self.tab, self.truth, self.actions = tab, truth, Counter[str]()

    def click(self, why: str, control: Locator) -> None:
        self.actions[why] += 1
        self.tab.wait_for_timeout(550)  # or it could count as the second half of a double click
        control.click()

    def name_groups(self) -> None:
        """Names each group after most of its first screen, and leaves the odd ones."""
        tab = self.tab
        while "look alike" in tab.locator("#groups h2").text_content():
            tiles, done, kind = tab.locator(".tile [aria-pressed]"), set(), None
            while True:
                tab.wait_for_function(GLANCED)
                shown = tiles.evaluate_all(TILES)
                seen = {at: self.truth[name] for at, (name, glanced) in enumerate(shown) if glanced and at not in done}
                kind = kind or Counter(seen.values()).most_common(1)[0][0]
                for at in (at for at, own in seen.items() if own != kind):
                    self.click("strays taken out", tiles.nth(at))
                done |= seen.keys()
                if len(done) == len(shown):
                    break
                self.actions["scrolls"] += 1
                tab.keyboard.press("PageDown")
            self.actions["names typed"] += 1
            before = tiles.first.element_handle()
            tab.keyboard.insert_text(kind)
            tab.keyboard.press("Enter")
            before.wait_for_element_state("hidden")


def divide(archive: Path, folder: Path) -> dict[str, str]:
    """Return the type of each file of the heap, whose names tell nothing."""
    rng, truth = Random(0), {}
    for kind in sorted(path for path in archive.iterdir() if path.is_dir()):
        paths = sorted(kind.glob("*.pdf"))
        for number, path in enumerate(rng.sample(paths, len(paths)), 1):
            truth[name := f"{file_digest(path)[:16]}.pdf"] = kind.name
            for place in (Path("heap"), Path("labelled" if number % HELD_OUT else "held_out", kind.name)):
                (folder / place).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / place / name)
    return truth


def label_and_train(folder: Path, truth: dict[str, str]) -> None:
    expect.set_options(timeout=HOURS)
    with served(["--workspace", str(folder / "grouped")]) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        person = Person(tab := browser.new_page(viewport={"width": 1920, "height": 1080}), truth)
        tab.set_default_timeout(HOURS)
        tab.goto(address)
        with tab.expect_file_chooser() as chooser:
            person.click("others", tab.locator("aside [data-do=addFolder]"))
        person.actions["others"] += 1
        chooser.value.set_files(folder / "heap")
        expect(tab.locator("#uploaded")).to_have_text(f"{len(truth)} added")
        person.click("others", tab.locator("#screens [data-screen=groups]"))
        person.click("others", tab.locator("#whole"))
        expect(tab.locator("#groups h2")).to_contain_text("look alike")
        tab.wait_for_function(GLANCED)
        tab.screenshot(path=folder / "groups.png")
        person.name_groups()
        person.click("others", tab.locator("[data-do=regroup]"))  # strays often look like each other
        expect(tab.locator("#groups h2")).not_to_have_text("Grouping…")
        person.name_groups()

        labels = read_labels(folder / "grouped/data/reviewed/labels.csv")
        right = sum([span.type for span in item.spans] == [truth[item.path.name]] for item in labels)
        print(f"{len(labels)} of {len(truth)} documents named, {right} of them right", flush=True)
        held_out = {path.name for path in folder.glob("held_out/*/*")}
        with httpx.Client(base_url=address, timeout=None, trust_env=False) as http:
            for bundle in http.get("/v1/bundles").json()["bundles"]:
                if bundle["name"] in held_out:
                    http.delete(f"/v1/bundles/{bundle['id']}?revision={bundle['revision']}").raise_for_status()
        person.click("others", tab.locator("#all-named [data-do=train]"))
        print(f"{person.actions.total()} actions: {dict(person.actions)}", flush=True)
        expect(tab.locator("#outcome:is(.done, .kept, .failed)")).to_be_visible()
        print(tab.locator("#outcome p").text_content(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    given = parser.parse_args()
    folder, truth = given.folder, divide(given.archive, given.folder)
    for name in ("grouped", "full"):
        (folder / name).mkdir()
        settings = ParamsFile(folder / name / "params.yaml")
        settings.assign(["models=stream", *given.set])
        settings.path.write_text(settings.text())
    label_and_train(folder, truth)
    subprocess.run([*DOCSEAM, "train", folder / "labelled", "--workspace", folder / "full"], check=True)
    for name in ("grouped", "full"):
        command = [*DOCSEAM, "evaluate", folder / "held_out", "--workspace", folder / name, "--json"]
        scores = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        print(name, {key: round(100 * scores[key], 1) for key in SCORES if key in scores})


if __name__ == "__main__":
    main()
