"""Made-up documents as pages that are already read, so that tests of models need no PDF."""

import random

import numpy as np

from docseam.pages.page import Line, Page

PAPER = np.full((90, 60, 3), 255, np.uint8)
BLANK = Page((), PAPER, 595, 842)
TYPES = ("invoice", "lease", "minutes", "payslip")


def word(rng):
    return "".join(rng.choices("aeioubcdfgklmnprst", k=7))


def page_of(texts, footer="", font=""):
    lines = [
        Line(text, 0.1, 0.1 + row * 0.03, 0.1 + len(text) / 90, 0.115 + row * 0.03, font)
        for row, text in enumerate(texts)
    ]
    return Page((*lines, Line(footer, 0.4, 0.95, 0.6, 0.96)) if footer else tuple(lines), PAPER, 595, 842)


def document(kind, seed, varied=False):
    """Each type has words of its own, and each document a name of its own. A varied one may lack its heading."""
    own, rng = random.Random(kind), random.Random(f"{kind}{seed}")
    words, name, count = [word(own) for _ in range(40)], word(rng), 1 + seed % 3
    opening, ending = [kind.upper(), "Date: 3 May 2020", f"Dear {name},"], ["Kind regards,", name]
    footer, font = "Page {} of {}", ""
    if varied:
        opening, ending = opening[rng.randrange(4) :], ending[rng.randrange(3) :]
        footer, font = rng.choice([footer, "{}", "", f"ref. {seed}/20"]), rng.choice(["Times 10", "ABCDEF+Arial 9"])
    pages = []
    for number in range(1, count + 1):
        body = [" ".join(rng.choices(words, k=8)) for _ in range(12)]
        texts = opening * (number == 1) + body + ending * (number == count)
        pages.append(page_of(texts, footer.format(number, count), font))
    return pages


def varied_files():
    """The files on which tests/released/stream/answers.json holds a released model's answers."""
    rng, kinds = random.Random(0), [[*TYPES, "deed"], TYPES[:1], ["deed", "will"]]
    files = [[document(rng.choice(own), 100 + seed, varied=True) for seed in range(8)] for own in kinds]
    return [[page for pages in file for page in [*pages, *[BLANK] * (rng.random() < 0.2)]] for file in files]
