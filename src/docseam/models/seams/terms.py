"""The input of the linear models: a page's words by region, its rows' shapes, and its look."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from docseam.pages.layout import Layout
from docseam.pages.lexicon import WORD

REGIONS = ("text", "head", "title", "lead", "ending", "shape")
DIGITS = bytes.maketrans(b"123456789", b"000000000")
SHAPES = [
    (re.compile(pattern), mark)
    for pattern, mark in (("[a-zà-ÿ]+", "a"), ("[A-Z]{2,}", "X"), ("[A-Z]", "A"), (r"\d+", "0"))
]
STEM = 6  # the letters of a word that the `lead` region keeps
LOOK = 15 * 10
Terms = Sequence[Mapping[str, float]]  # the counts in each of REGIONS


def terms_of(layout: Layout) -> Terms:
    """Return the page's terms in each region."""
    head = layout.head
    upper = (layout.top < 0.5).nonzero()[0]
    large = upper[layout.height[upper] > 1.2 * layout.line_height][:4].tolist()
    short = [row for row in head if len(layout.lower[row]) < 70 and (row < 4 or layout.texts[row].isupper())]
    last = range(max(0, layout.body.stop - 4), layout.count)
    return [
        {word: 1 + math.log(count) if count > 1 else count for word, count in layout.words.items()},
        _words(layout, head, 160),
        _words(layout, sorted({*large, *short}), 70, pairs=True),
        _leads(layout, sorted({*large, *short})),
        _words(layout, last[-10:], -120),
        dict.fromkeys([*_shapes(layout, range(min(5, layout.count)), "^"), *_shapes(layout, last[::-1][:4], "$")], 1),
    ]


def zeroed(rows: Iterable[str]) -> list[str]:
    """Return the rows with 0 for each digit. Bytes are translated many times faster than text."""
    return [row.encode(errors="surrogatepass").translate(DIGITS).decode(errors="surrogatepass") for row in rows]


def _words(layout: Layout, rows: Iterable[int], letters: int, pairs: bool = False) -> dict[str, float]:
    kept, terms = slice(letters) if letters > 0 else slice(letters, None), []
    for text in zeroed(layout.lower[row][kept] for row in rows):
        terms += (words := WORD.findall(text))
        if pairs:
            terms += map(" ".join, pairwise(words))
    return dict.fromkeys(terms, 1)


def _leads(layout: Layout, rows: Iterable[int]) -> dict[str, float]:
    """The word that opens each title, which often names the type. It counts by its stem, since OCR garbles ends."""
    return {found[0][:STEM]: 1 for row in rows if (found := WORD.search(layout.lower[row])) and found[0].isalpha()}


def _shapes(layout: Layout, rows: range, mark: str) -> Iterable[str]:
    for rank, row in enumerate(rows):
        shape = layout.texts[row][:30] if mark == "^" else layout.texts[row][-30:]
        for pattern, letter in SHAPES:
            shape = pattern.sub(letter, shape)
        place = f"{int(layout.left[row] * 4)}{int(layout.right[row] * 4)}"
        yield f"{mark}{min(rank, 2)}{shape[:6] if mark == '^' else shape[-6:]}"
        yield f"{mark}{min(rank, 2)}@{place}{int(layout.top[row] * 10)}"


def dense_of(descriptions: np.ndarray) -> np.ndarray:
    """Return the cues, then a coarse picture."""
    look = np.sqrt(descriptions["grid"].reshape(-1, 15, 2, 10, 2).mean(axis=(2, 4), dtype=np.float32)).reshape(-1, LOOK)
    look -= look.mean(axis=1, keepdims=True)
    return np.hstack([descriptions["cues"], look / (np.linalg.norm(look, axis=1, keepdims=True) + 1)])
