"""Labels an archive in Chromium as one unlabelled heap, counts the actions, and compares the model that results.

    python benchmarks/review_labelling.py ARCHIVE WORKSPACE

The archive's labels play the person, who looks at every picture and makes no mistake. An action is a click, a key
command or a typed name. `stream` is then fitted twice, to the documents that were named and to all, each time without
a fifth of each type, on which both are scored. WORKSPACE has trained on the archive, and spares reading it again.
"""

import argparse
import shutil
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from playwright.sync_api import Locator, Page, expect, sync_playwright
from serving import served

from docseam.corpus.labels import read_labels
from docseam.evaluation.protocols import Examiner
from docseam.evaluation.scores import examine, flattened
from docseam.models.model import Card, load_model
from docseam.pipeline import data
from docseam.runtime.files import file_digest
from docseam.training.stream.examples import Examples
from docseam.training.stream.fit import fit_stream
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import params_of

HELD_OUT, SETS = 5, 20  # one in so many documents, and the evaluation sets that are drawn from those
HOURS = 3600_000
SCORES = ("split_accuracy", "page_accuracy", "document_accuracy")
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


def heap_name(path: Path) -> str:
    """Return a name that tells nothing of the type."""
    return f"{file_digest(path)[:16]}.pdf"


def divide(archive: Path) -> tuple[dict[Path, str], set[str]]:
    """Return each file's name in the heap, and the names that are held out."""
    rng, names, held_out = Random(0), {}, set()
    for kind in sorted(path for path in archive.iterdir() if path.is_dir()):
        paths = sorted(kind.glob("*.pdf"))
        names |= {path: heap_name(path) for path in paths}
        held_out |= {names[path] for path in rng.sample(paths, len(paths))[HELD_OUT - 1 :: HELD_OUT]}
    return names, held_out


def label(names: dict[Path, str], folder: Path) -> set[str]:
    """Return the files that have become labels."""
    truth = {name: path.parent.name for path, name in names.items()}
    (folder / "heap").mkdir()
    for path, name in names.items():
        shutil.copyfile(path, folder / "heap" / name)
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
        person.name_groups()
        person.click("others", tab.locator("[data-do=regroup]"))  # strays often look like each other
        expect(tab.locator("#groups h2")).not_to_have_text("Grouping…")
        person.name_groups()
    person.actions["others"] += 1  # the Train button
    labels = read_labels(folder / "grouped/data/reviewed/labels.csv")
    assert all([span.type for span in item.spans] == [truth[item.path.name]] for item in labels)
    print(f"{len(labels)} of {len(truth)} named in {person.actions.total()} actions: {dict(person.actions)}")
    return {item.path.name for item in labels}


def compare(workspace: Workspace, named: set[str], held_out: set[str], folder: Path) -> None:
    params, corpus = params_of(workspace), data.load_corpus(data.RESCANNED, root=workspace.root)
    names = corpus.documents["origin"].map(lambda origin: heap_name(workspace.root / origin))
    tested, rest = corpus.documents[names.isin(held_out)], corpus.documents[~names.isin(held_out)]
    examples = Examples.of(corpus, rest)
    for title, wanted in (("by groups", named), ("fully labelled", set(names))):
        own = examples.only(names[rest.index].isin(wanted).to_numpy())
        Card("stream", corpus.types, params.reading).save(model := folder / title)
        fit_stream(own, params.vectorize.min_documents, params.review.precision, params.seed, model)
        scores = flattened(examine(Examiner(load_model(model), corpus), tested, SETS, params.seed))
        shown = {key: round(100 * scores[key], 1) for key in SCORES}
        print(f"{title}: fitted to {len(own.documents)}, scored on {len(tested)}: {shown}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("workspace", type=Workspace)
    given = parser.parse_args()
    names, held_out = divide(given.archive)
    with TemporaryDirectory() as folder:
        compare(given.workspace, label(names, Path(folder)), held_out, Path(folder))


if __name__ == "__main__":
    main()
