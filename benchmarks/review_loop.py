"""Trains without one type, corrects bundles in Chromium, retrains, and scores both champions on other documents.

    python benchmarks/review_loop.py ARCHIVE NEW_FOLDER --new TYPE --known TYPE... [--set KEY=VALUE]...

The script presses the review page's keys, following the archive's labels. One server runs throughout.
"""

import argparse
import shutil
import subprocess
from pathlib import Path
from random import Random

import httpx
import pymupdf
from playwright.sync_api import Page, expect, sync_playwright
from serving import DOCSEAM, post_all, served

from docseam.corpus.labels import Span

BUNDLES = 6
Truth = dict[Path, list[Span]]


def bundled(documents: list[Path], folder: Path, rng: Random) -> Truth:
    folder.mkdir(parents=True)
    rng.shuffle(documents)
    truth: Truth = {}
    for number in range(BUNDLES):
        spans = truth[folder / f"bundle_{number}.pdf"] = []
        with pymupdf.open() as bundle:
            for path in documents[number::BUNDLES]:
                with pymupdf.open(path) as document:
                    document.bake()
                    spans.append(Span(len(bundle) + 1, len(bundle) + len(document), path.parent.name))
                    bundle.insert_pdf(document, links=False)
            bundle.save(folder / f"bundle_{number}.pdf", garbage=1, deflate=True)
    return truth


def divide(archive: Path, folder: Path, known: list[str], new: str) -> tuple[Truth, Truth]:
    """Half of each known type is the first archive. The rest goes evenly to review and to the last check."""
    rng, reviewed, unseen = Random(0), [], []
    for kind in [*known, new]:
        paths = sorted((archive / kind).glob("*.pdf"))
        rng.shuffle(paths)
        first = 0 if kind == new else len(paths) // 2
        for path in paths[:first]:
            (folder / "archive" / kind).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / "archive" / kind / path.name)
        reviewed += paths[first::2]
        unseen += paths[first + 1 :: 2]
    return bundled(reviewed, folder / "reviewed", rng), bundled(unseen, folder / "unseen", rng)


def score(title: str, answers: list[list[dict]], truth: Truth, new: str) -> None:
    """Right: both cuts and the type. Flagged: every page lies in a document that needs review."""
    rows = []
    for documents, spans in zip(answers, truth.values(), strict=True):
        for first, last, kind in spans:
            own = [one for one in documents if one["first_page"] <= last and one["last_page"] >= first]
            right = [(one["first_page"], one["last_page"], one["type"]) for one in own] == [(first, last, kind)]
            named, unknown = (all(one["type"] == name for one in own) for name in (kind, "unknown"))
            rows.append((kind == new, right, named, unknown, all(one["needs_review"] for one in own)))
    for name, is_new in ((new, True), ("other types", False)):
        chosen = [row[1:] for row in rows if row[0] == is_new]
        counts = "{} right, {} with the right type, {} unknown, {} flagged".format(*map(sum, zip(*chosen, strict=True)))
        print(f"{title}, {len(chosen)} documents of {name}: {counts}", flush=True)


def split(address: str, truth: Truth) -> list[list[dict]]:
    return [answer["documents"] for answer in post_all(address, list(truth), 4)]


def suggested(address: str, truth: Truth) -> list[list[dict]]:
    """What the review page showed."""
    with httpx.Client(base_url=address, timeout=None, trust_env=False) as http:
        ids = {bundle["name"]: bundle["id"] for bundle in http.get("/v1/bundles").json()["bundles"]}
        return [http.get(f"/v1/bundles/{ids[path.name]}").json()["suggested"] for path in truth]


def correct(tab: Page, spans: list[Span]) -> None:
    starts = {span.first_page: span.type for span in spans}
    tab.keyboard.press("Home")
    for page in range(1, spans[-1].last_page + 1):
        if tab.locator(".page.current.cut").count() != (page in starts):
            tab.keyboard.press("c")
        if page in starts and tab.locator(f".run[data-page='{page}'] .label").text_content() != starts[page]:
            tab.keyboard.press("t")
            tab.keyboard.insert_text(starts[page])
            tab.keyboard.press("Enter")
        tab.keyboard.press("ArrowRight")


def review(address: str, truth: Truth, picture: Path) -> None:
    left = {path.name: spans for path, spans in truth.items()}
    expect.set_options(timeout=600_000)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(address)
        tab.set_input_files("#files", list(truth))
        expect(tab.locator(".entry.ready")).to_have_count(len(truth))
        expect(tab.locator(".page.current img.loaded")).to_be_visible()
        tab.screenshot(path=picture)
        while left:
            name = tab.locator("#name").text_content()
            correct(tab, left.pop(name))
            tab.keyboard.press("a")
            expect(tab.locator("#name:visible", has_text=name)).to_have_count(0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--new", required=True)
    parser.add_argument("--known", nargs="+", required=True)
    given, training = parser.parse_known_args()
    reviewed, unseen = divide(given.archive, given.folder, given.known, given.new)
    workspace = ["--workspace", str(given.folder / "workspace")]
    subprocess.run([*DOCSEAM, "train", given.folder / "archive", *workspace, *training], check=True)
    with served(workspace) as address:
        score("Before, unseen", split(address, unseen), unseen, given.new)
        review(address, reviewed, given.folder / "before.png")
        score("Before, reviewed", suggested(address, reviewed), reviewed, given.new)
        subprocess.run([*DOCSEAM, "train", *workspace], check=True)
        score("After, unseen", split(address, unseen), unseen, given.new)


if __name__ == "__main__":
    main()
