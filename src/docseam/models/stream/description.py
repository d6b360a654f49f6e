"""The part of a page's record that no training shapes: cues, numbers, and sketches to compare it by."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable

import numpy as np

from docseam.models.stream import lexicon
from docseam.models.stream.cues import CUES, cues_of, item_number
from docseam.models.stream.sheet import Sheet
from docseam.models.vocabulary import Vocabulary

# Sets are kept as bits, so that whole files are compared in a few array operations.
SKETCHES = {"words": 32, "codes": 16, "names": 16, "head": 4, "header": 4, "footer": 4, "references": 4, "dates": 2}
SKETCHES |= {"fonts": 2, "styles": 4, "subsets": 4, "rare": 64}  # only the last needs a vocabulary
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
    ]
)
LONG_WORD, WORD = re.compile(r"[^\W\d]{6,}"), re.compile(r"[^\W\d]{3,}")
CODE, NAME = re.compile(r"\d[\d.,/-]{2,}\d"), re.compile(r"[A-Z][A-Za-z]{3,}")
REFERENCE = re.compile(r"\b(?=[\w./-]*\d\d)\w[\w./-]{3,}\w")


def describe(sheet: Sheet) -> tuple:
    """One DESCRIPTION."""
    head, footer = sheet.text(sheet.head), sheet.text(sheet.foot)
    header = sheet.text(range(min(sheet.count, max(2, sheet.body.start))))
    fonts: Counter[str] = Counter()
    for line in sheet.page.lines:
        fonts[line.font] += len(line.text)
    main, text = max(fonts, key=fonts.__getitem__, default="").rpartition("+")[2], "\n".join(sheet.texts)
    styles = [font.rpartition("+")[2] for font in fonts if font]
    sets = {
        "words": LONG_WORD.findall(text.lower()),
        "codes": CODE.findall(text),
        "names": [name.lower() for name in NAME.findall(text)],
        "head": WORD.findall(head),
        "header": WORD.findall(header),
        "footer": WORD.findall(footer),
        "references": REFERENCE.findall(f"{head}\n{footer}"),
        "dates": [date.replace(" ", "") for date in lexicon.DATE.findall(f"{head}\n{footer}")],
        "fonts": [re.split(r"[-, ]", style)[0] for style in styles],
        "styles": styles,
        "subsets": [font.rpartition(" ")[0] for font in fonts if font[6:7] == "+"],
    }
    sets["rare"] = []
    dark = 255 - sheet.page.thumbnail[..., 1].astype(np.uint16)
    rows = dark[0::3] + dark[1::3] + dark[2::3]
    grid = (rows[:, 0::3] + rows[:, 1::3] + rows[:, 2::3]) // 9
    sketches = (sketch(sets[name], size) for name, size in SKETCHES.items())
    return cues_of(sheet), *_page_numbers(sheet), _items(sheet), zlib.crc32(main.encode()), grid, *sketches


def rare_sketch(words: Iterable[str], vocabulary: Vocabulary) -> np.ndarray:
    """Of the words that training did not find in several documents: mostly names and numbers of this one."""
    return sketch((word for word in words if len(word) > 3 and word not in vocabulary.terms), SKETCHES["rare"])


def sketch(members: Iterable[str], size: int) -> np.ndarray:
    bits = np.zeros(64 * size, bool)
    bits[np.array([zlib.crc32(member.encode()) for member in set(members)], np.int64) % len(bits)] = True
    return np.packbits(bits).view(np.uint64)


def _page_numbers(sheet: Sheet) -> tuple[int, int, list[int]]:
    named, bare = [], []
    for row in {*range(min(14, sheet.count)), *range(max(0, sheet.count - 8), sheet.count)}:
        text, outermost = sheet.lower[row], min(row, sheet.count - 1 - row)
        edge = sheet.top[row] < 0.13 or sheet.bottom[row] > 0.86
        if (found := lexicon.NAMED_NUMBER.search(text)) and (found[2] or len(text) < 30 or (edge and outermost < 3)):
            named.append((not found[2], outermost, lexicon.SPELT.get(found[1]) or int(found[1]), int(found[2] or 0)))
        elif edge and (found := lexicon.OUT_OF.search(text)) and outermost < 5 and 0 < int(found[1]) <= int(found[2]):
            named.append((True, outermost, int(found[1]), int(found[2])))
        elif edge and (found := lexicon.BARE_NUMBER.search(text)) and _outside_body(sheet, row):
            bare.append((outermost, int(found[1] or found[2])))
    _, _, number, out_of = min(named, default=(0, 0, 0, 0))
    return number, out_of if out_of >= number else 0, [*(number for _, number in sorted(bare)), 0, 0][:2]


def _outside_body(sheet: Sheet, row: int) -> bool:
    """A paragraph's number has text right beside it, and a page's number has not."""
    beside = (abs(sheet.top - sheet.top[row]) < sheet.line_height / 2) & (
        abs(sheet.left - sheet.right[row] - 0.04) < 0.04
    )
    return row not in sheet.body or (not beside.any() and min(row, sheet.count - 1 - row) < 2)


def _items(sheet: Sheet) -> list[list[int]]:
    items = [item for row in sheet.body if (item := item_number(sheet.lower[row]))]
    kinds = [item for item in items if item < 100], [item - 100 for item in items if item > 100]
    return [[kind[0], kind[-1]] if kind else [0, 0] for kind in kinds]
