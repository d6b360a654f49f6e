"""A page's record: cues, numbers, and sketches to compare it by."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from docseam.models.seams.cues import CUES, cues_of, item_number
from docseam.models.seams.details import DETAILS, Fields, details_of
from docseam.models.seams.sketches import hashed, of_texts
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
FAMILY_END = re.compile(r"[-, ]")
REFERENCE = re.compile(r"\b(?=[\w./-]*\d\d)\w[\w./-]{3,}\w")


def describe_all(layouts: Sequence[Layout]) -> np.ndarray:
    """Return each page's DESCRIPTION, with zeros in the fields that need a model."""
    descriptions = np.zeros(len(layouts), DESCRIPTION)
    # Taking one step at a time for all pages keeps its code in the cache.
    for step in (_looks, _numbers, _fonts, _wording, details_of) if layouts else ():
        for name, values in step(layouts).items():
            descriptions[name] = values
    return descriptions


def _looks(layouts: Sequence[Layout]) -> Fields:
    thumbnails = np.array([layout.page.thumbnail for layout in layouts])
    dark = 255 - thumbnails[..., 1].astype(np.uint16)
    rows = dark[:, 0::3] + dark[:, 1::3] + dark[:, 2::3]
    return {"cues": cues_of(layouts, thumbnails), "grid": (rows[..., 0::3] + rows[..., 1::3] + rows[..., 2::3]) // 9}


def _numbers(layouts: Sequence[Layout]) -> Fields:
    number, out_of, bare = zip(*[layout.numbers for layout in layouts], strict=True)
    return {"number": number, "out_of": out_of, "bare": bare, "items": list(map(_items, layouts))}


def _wording(layouts: Sequence[Layout]) -> Fields:
    texts = ["\n".join(layout.texts) for layout in layouts]
    heads, feet = [own.text(own.head) for own in layouts], [own.text(own.foot) for own in layouts]
    headers = [own.text(range(min(own.count, max(2, own.body.start)))) for own in layouts]
    edges = [f"{head}\n{foot}" for head, foot in zip(heads, feet, strict=True)]
    return _sketched(
        words=map(_long_words, layouts, texts, strict=True),
        codes=map(CODE.findall, texts),
        names=([name.lower() for name in NAME.findall(text)] for text in texts),
        head=map(WORD.findall, heads),
        header=map(WORD.findall, headers),
        footer=map(WORD.findall, feet),
        references=map(REFERENCE.findall, edges),
        dates=([date.replace(" ", "") for date in lexicon.DATE.findall(text)] for text in edges),
    )


def _fonts(layouts: Sequence[Layout]) -> Fields:
    used = list(map(_letters_by_font, layouts))
    styles = [[font.rpartition("+")[2] for font in own if font] for own in used]
    main = (max(own, key=own.__getitem__, default="").rpartition("+")[2] for own in used)
    return {"font": hashed(main)} | _sketched(
        fonts=([FAMILY_END.split(style)[0] for style in own] for own in styles),
        styles=styles,
        subsets=([font.rpartition(" ")[0] for font in own if font[6:7] == "+"] for own in used),
    )


def _letters_by_font(layout: Layout) -> dict[str, int]:
    letters: dict[str, int] = defaultdict(int)
    for line in layout.page.lines:
        letters[line.font] += len(line.text)
    return letters


def _sketched(**sets: Iterable[Collection[str]]) -> Fields:
    return {name: of_texts(list(own), SKETCHES[name]) for name, own in sets.items()}


def _long_words(layout: Layout, text: str) -> list[str]:
    """If every line is in a row, the page's distinct words will do, and they are a third of the text."""
    if sum(map(len, layout.lines)) == len(layout.page.lines):
        text = " ".join([word for word in layout.words if len(word) > 5])
    return LONG_WORD.findall(text.lower())


def _items(layout: Layout) -> list[list[int]]:
    items = [item for row in layout.body if (item := item_number(layout.lower[row]))]
    kinds = [item for item in items if item < 100], [item - 100 for item in items if item > 100]
    return [[kind[0], kind[-1]] if kind else [0, 0] for kind in kinds]
