"""Times each option for parts, on scans and on digital pages, and compares `--searchable` with OCRmyPDF.

    python benchmarks/parts.py FOLDER_OF_PDFS [--model REF] [--scans 16] [--digital 400] [--runs 3]

The scans are pictures of the folder's digital pages, so that every word and its place are known.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pymupdf

DPI, QUALITY, LEAST_WORDS = 300, 75, 100
OPTIONS = ("", "--upright", "--drop-blanks", "--index=index.csv", "--index=index.xlsx", "--searchable")
# Its fastest way: like docseam, it then leaves the pictures alone.
OCRMYPDF = ("ocrmypdf", "--quiet", "--output-type", "pdf", "--optimize", "0")


def digital_pages(folder: Path, count: int) -> pymupdf.Document:
    """Return the first pages of randomly chosen files that have text and no pictures."""
    paths, chosen = sorted(folder.rglob("*.pdf")), pymupdf.open()
    random.Random(0).shuffle(paths)
    for path in paths:
        with pymupdf.open(path) as pdf:
            page = pdf[0]
            if not (page.rotation or page.get_images() or page.first_widget) and len(words_on(page)) >= LEAST_WORDS:
                chosen.insert_pdf(pdf, to_page=0)
        if len(chosen) == count:
            break
    return chosen


def scans_of(pages: Iterable[pymupdf.Page]) -> pymupdf.Document:
    """Return the pages as grey JPEG pictures."""
    scans = pymupdf.open()
    for page in pages:
        picture = page.get_pixmap(dpi=DPI, colorspace="gray").tobytes("jpg", QUALITY)
        scans.new_page(width=page.rect.width, height=page.rect.height).insert_image(page.rect, stream=picture)
    return scans


def save_untidy(pdf: pymupdf.Document, path: Path) -> None:
    """Save the pages with every eighth on its side and a blank one after that, so that each option has work."""
    for number in reversed(range(0, len(pdf), 8)):
        pdf[number].set_rotation(90)
        pdf.new_page(number + 1)
    pdf.save(path)


def words_on(page: pymupdf.Page) -> list[tuple[str, pymupdf.Rect]]:
    """Return each word's letters and digits, in lower case, and its box."""
    words = ((unicodedata.normalize("NFKC", word[4]).lower(), word[:4]) for word in page.get_text("words"))
    return [(text, pymupdf.Rect(box)) for word, box in words if (text := "".join(filter(str.isalnum, word)))]


def found_in_place(originals: Iterable[pymupdf.Page], paths: Iterable[Path]) -> float:
    """Return the share of words that the files hold too, with their middle inside the printed word's box."""
    found = []
    for original, page in zip(originals, (page for path in paths for page in pymupdf.open(path)), strict=True):
        middles = defaultdict(list)
        for text, box in words_on(page):
            middles[text].append((box.tl + box.br) / 2)
        found += [any(middle in box for middle in middles[text]) for text, box in words_on(original)]
    return sum(found) / len(found)


def seconds(folder: Path, *command: object) -> float:
    """Return how long the command takes, with its start-up and with no earlier output in the folder."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    start = time.perf_counter()
    subprocess.run([str(word) for word in command if word], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main(arguments: argparse.Namespace, folder: Path) -> None:
    model = Path(arguments.model).resolve() if Path(arguments.model).exists() else arguments.model
    split = (sys.executable, "-m", "docseam", "split", "--json", "--model", model)
    originals, digital = digital_pages(arguments.folder, arguments.scans), pymupdf.open()
    scans = scans_of(originals)
    scans.save(folder / "clean.pdf")
    save_untidy(scans, folder / "scans.pdf")
    while len(digital) < arguments.digital:
        digital.insert_pdf(originals)
    save_untidy(digital, folder / "digital.pdf")

    seconds(folder, *split, "clean.pdf", "--searchable")  # the first run compiles the networks
    for name, pages in (("scans.pdf", len(scans)), ("digital.pdf", len(digital))):
        runs = [[seconds(folder, *split, name, option) for option in OPTIONS] for _ in range(arguments.runs)]
        plain, *others = map(min, zip(*runs, strict=True))
        print(f"{name}, {pages} pages, best of {arguments.runs}: {plain:.2f} s")
        for option, taken in zip(OPTIONS[1:], others, strict=True):
            print(f"  {option:20}{taken - plain:+6.2f} s")

    ours = seconds(folder, *split, "clean.pdf", "--searchable")
    found = found_in_place(originals, sorted(folder.glob("out/clean/*.pdf")))
    print(f"{len(originals)} clean scans\n  docseam {ours:6.1f} s, {found:.1%} of the words in their place")
    if not shutil.which(OCRMYPDF[0]):
        sys.exit("OCRmyPDF is not installed, so there is no comparison.")
    theirs = seconds(folder, *OCRMYPDF, "clean.pdf", "theirs.pdf")
    found = found_in_place(originals, [folder / "theirs.pdf"])
    print(f"  OCRmyPDF{theirs:6.1f} s, {found:.1%}; {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="general")
    for option, default in (("--scans", 16), ("--digital", 400), ("--runs", 3)):
        parser.add_argument(option, type=int, default=default)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
