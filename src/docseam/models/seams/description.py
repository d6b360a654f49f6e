"""A page's record: cues, numbers, and sketches to compare it by."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from docseam.models.seams.cues import CUES, cues_of, item_number
from docseam.models.seams.details import DETAILS, details_of
from docseam.models.seams.sketches import hashed, sketches_of
from docseam.models.vocabulary import Vocabulary
from docseam.pages import lexicon
from docseam.pages.layout import Layout

SKETCHES = {"words": 32, "codes": 16, "names": 16, "head": 4, "header": 4, "footer": 4, "references": 4, "dates": 2}
SKETCHES |= {"fonts": 2, "styles": 4, "subsets": 4}
RARE = 64
DESCRIPTION = np.dtype(
    [
        ("cues", np.float32, len(CUES)),
        ("number", np.int16),  # as in "page 2 of 3"; 0 if there is none
        ("out_of", np.int16),
        ("bare", np.int16, 2),  # lone numbers at the page's edges
        ("items", np.int16, (2, 2)),  # its first and last numbered paragraph, and lettered one
        ("font", np.uint32),
        ("grid", np.uint8, (30, 20)),  # darkness
        *((name, np.uint64, size) for name, size in SKETCHES.items()),
        *DETAILS,
        ("rare", np.uint64, RARE),  # the words outside the vocabulary of `stream`
        ("uncommon", np.uint64, RARE),  # and outside that of `general`
        ("ends", np.float32, 2),  # by its words, the odds that `general` gives a first and a last page
    ]
)
LONG_WORD, WORD = re.compile(r"[^\W\d]{6,}"), re.compile(r"[^\W\d]{3,}")
CODE, NAME = re.compile(r"\d[\d.,/-]{2,}\d"), re.compile(r"[A-Z][A-Za-z]{3,}")
REFERENCE = re.compile(r"\b(?=[\w./-]*\d\d)\w[\w./-]{3,}\w")


def describe_all(layouts: Sequence[Layout]) -> list[tuple]:
    """Return each page's DESCRIPTION, with zeros in the fields that need a model."""
    # Taking one step at a time for all pages keeps its code in the cache.
    steps = [list(map(step, layouts)) for step in (cues_of, _sets, details_of)]
    return [(cues, *sets, *details, 0, 0, 0) for cues, sets, details in zip(*steps, strict=True)]


def _sets(layout: Layout) -> tuple:
    """The fields between the cues and the details."""
    head, footer = layout.text(layout.head), layout.text(layout.foot)
    header = layout.text(range(min(layout.count, max(2, layout.body.start))))
    fonts: dict[str, int] = defaultdict(int)
    for line in layout.page.lines:
        fonts[line.font] += len(line.text)
    main, text = max(fonts, key=fonts.__getitem__, default="").rpartition("+")[2], "\n".join(layout.texts)
    styles = [font.rpartition("+")[2] for font in fonts if font]
    sets: dict[str, Iterable[str]] = {
        "words": _long_words(layout, text),
        "codes": CODE.findall(text),
        "names": map(str.lower, NAME.findall(text)),
        "head": WORD.findall(head),
        "header": WORD.findall(header),
        "footer": WORD.findall(footer),
        "references": REFERENCE.findall(f"{head}\n{footer}"),
        "dates": [date.replace(" ", "") for date in lexicon.DATE.findall(f"{head}\n{footer}")],
        "fonts": [re.split(r"[-, ]", style)[0] for style in styles],
        "styles": styles,
        "subsets": [font.rpartition(" ")[0] for font in fonts if font[6:7] == "+"],
    }
    dark = 255 - layout.page.thumbnail[..., 1].astype(np.uint16)
    rows = dark[0::3] + dark[1::3] + dark[2::3]
    grid = (rows[:, 0::3] + rows[:, 1::3] + rows[:, 2::3]) // 9
    sketches = sketches_of({name: hashed(members) for name, members in sets.items()}, SKETCHES)
    font = zlib.crc32(main.encode())
    return *layout.numbers, _items(layout), font, grid, *sketches


def rare_sketch(words: Iterable[str], vocabulary: Vocabulary) -> np.ndarray:
    """Return a sketch of the words that are not in the vocabulary: mostly this document's names and numbers."""
    terms = vocabulary.terms
    return sketches_of({"": hashed([word for word in words if len(word) > 3 and word not in terms])}, {"": RARE})[0]


def _long_words(layout: Layout, text: str) -> list[str]:
    """If every line is in a row, the page's distinct words will do, and they are a third of the text."""
    if sum(map(len, layout.lines)) == len(layout.page.lines):
        text = " ".join([word for word in layout.words if len(word) > 5])
    return LONG_WORD.findall(text.lower())


def _items(layout: Layout) -> list[list[int]]:
    items = [item for row in layout.body if (item := item_number(layout.lower[row]))]
    kinds = [item for item in items if item < 100], [item - 100 for item in items if item > 100]
    return [[kind[0], kind[-1]] if kind else [0, 0] for kind in kinds]
