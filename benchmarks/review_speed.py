"""Measures what keys and scrolling cost Chromium's main thread, with a bundle of 2,000 pages in a queue of 5,000.

    python benchmarks/review_speed.py

The times are processor time, so a busy machine changes them little. A frame at 60 Hz allows 16.7 ms.
"""

import shutil
import statistics
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pymupdf
from playwright.sync_api import expect, sync_playwright
from serving import served

from docseam.mailroom.store import Store
from docseam.runtime.files import replacing

PAGES, BUNDLES, STEPS = 2000, 5000, 20
FRAME = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def fill(store: Store) -> None:
    """Store the bundles as if they had been split. Only the first, with 1,000 documents, has a file."""
    documents = [{"first_page": page, "type": f"type {page % 7}"} for page in range(1, PAGES, 2)]
    with store.changing() as records:
        for number in range(BUNDLES):
            records.insert(id := f"{number:016x}", "review", f"scan {number}.pdf")
            size = {"pages": 1, "documents": documents[:1]} if number else {"pages": PAGES, "documents": documents}
            records.update(id, status="ready", confidence=0.9, **size)
    with pymupdf.open() as pdf, replacing(store.original("0" * 16)) as path:
        for number in range(PAGES):
            pdf.new_page().insert_text((72, 72), f"Page {number + 1}", fontsize=30)
        pdf.save(path)


def main() -> None:
    expect.set_options(timeout=120_000)
    with TemporaryDirectory() as folder, served(["--workspace", folder]) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1920, "height": 1080})
        fill(Store(Path(folder, "review")))
        tab.goto(address)
        expect(tab.locator("#queue h3")).to_contain_text("5,000")
        expect(tab.locator("#counts")).to_contain_text("1,000 documents")
        tools = tab.context.new_cdp_session(tab)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            tab.evaluate(FRAME)
            return next(
                m["value"] for m in tools.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration"
            )

        def poll() -> None:
            with tab.expect_response("**/v1/bundles") as answer:
                tab.evaluate("dispatchEvent(new Event('added'))")
            answer.value.finished()

        wanted = count(1)
        tab.mouse.move(900, 500)
        for name, step in {
            "nothing": lambda: None,
            "next page": lambda: tab.keyboard.press("ArrowRight"),
            "cut": lambda: tab.keyboard.press("c"),
            "wheel": lambda: tab.mouse.wheel(0, 120),
            "next screen": lambda: tab.keyboard.press("PageDown"),
            "search": lambda: tab.locator("#search").fill(f"scan {next(wanted)}"),
            "queue's poll": poll,
        }.items():
            costs = []
            for _ in range(STEPS):
                before = busy()
                step()
                costs.append(1000 * (busy() - before))
            print(f"{name:12} median {statistics.median(costs):4.1f} ms, most {max(costs):4.1f} ms")


if __name__ == "__main__":
    main()
