"""Measures what keys and scrolling cost Chromium's main thread, with a bundle of 2,000 pages in a queue of 5,000.

    python benchmarks/review_speed.py

The times are processor time, so a busy machine changes them little. A frame at 60 Hz allows 16.7 ms.
"""

import shutil
import statistics
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pymupdf
from playwright.sync_api import expect, sync_playwright
from serving import served

from docseam.mailroom.store import Store

PAGES, BUNDLES, STEPS = 2000, 5000, 20
FRAME = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def long_bundle() -> dict:
    with pymupdf.open() as pdf:
        for number in range(PAGES):
            pdf.new_page().insert_text((72, 72), f"Page {number + 1}", fontsize=30)
        return {"name": "long.pdf", "mimeType": "application/pdf", "buffer": pdf.tobytes()}


def main() -> None:
    expect.set_options(timeout=120_000)
    with TemporaryDirectory() as folder, served(["--workspace", folder]) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1920, "height": 1080})
        tab.goto(address)
        tab.set_input_files("#files", long_bundle())
        expect(tab.locator("#name:visible")).to_have_text("long.pdf")
        with httpx.Client(base_url=address, timeout=None, trust_env=False) as http:
            [bundle] = http.get("/v1/bundles").json()["bundles"]
            documents = [{"first_page": page, "type": f"type {page % 7}"} for page in range(1, PAGES, 2)]
            decision = {"revision": bundle["revision"], "documents": documents, "accepted": False}
            http.put(f"/v1/bundles/{bundle['id']}", json=decision).raise_for_status()
        with Store(Path(folder, "review")).changing() as records:
            for number in range(1, BUNDLES):
                records.insert(id := f"{number:016x}", "review", f"scan {number}.pdf")
                records.update(id, status="ready", pages=1, confidence=0.9, documents=documents[:1])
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
