"""The finer marks of a page, by which `general` tells whether its neighbour was made with it."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from docseam.models.seams.cues import share_of_digits
from docseam.models.seams.sketches import of_numbers, of_texts
from docseam.models.seams.terms import zeroed
from docseam.pages import lexicon
from docseam.pages.layout import Layout, share_of
from docseam.pages.structure import TRAITS

MOST_NUMBERS, COLUMNS = 5, 48
MIDDLES = (np.arange(COLUMNS) + 0.5) / COLUMNS
LOOSE, ROMAN, BARE, NAMED = 1, 2, 3, 4  # how a number at a page's edge is printed; the later, the surer it counts pages
SIGNS = (
    *("words", "fields_row", "fields_rows", "salutation_row", "date_row", "date_alone", "quoted", "contents"),
    *("caption", "section", "section_one", "first_width", "first_left", "first_height", "first_bold", "first_digits"),
    *("head_gap", "head_side", "tabular", "tabular_top", "tabular_end", "last_width", "last_left", "last_digits"),
    *("last_short", "closing_row", "ends_colon", "small_end", "marks_top", "marks_middle", "marks_end", "picture"),
)
DETAIL_SKETCHES = {"rows": 16, "crown": 4, "hem": 4, "lefts": 4, "faces": 4, "programs": 4}
DETAILS = [
    ("signs", np.float32, len(SIGNS)),
    ("edge_numbers", np.int16, (4, MOST_NUMBERS)),  # their values, totals, kinds, and whether each is at the foot
    ("stamps", np.int32, (2, 3)),  # 1 + the number that stands alone at the top and the foot: left, middle and right
    ("columns", np.uint8, (2, COLUMNS)),  # where the body's first rows and its last rows have print
    ("edges", np.float32, (2, 3)),  # left, right and top of its first and its last row
    ("traits", np.uint32, len(TRAITS)),
    *((name, np.uint64, size) for name, size in DETAIL_SKETCHES.items()),
]
type Fields = dict[str, Any]  # for each field of a record, its value on each of several pages
LOOSE_NUMBER = re.compile(r"(?<![\w.,/:$€-])\d{1,3}(?![\w,:%]|[.-]\d)")
STAMP = re.compile(r"^(?:[a-z][a-z .:_#-]{0,16}?)?(\d[\d.]{0,9}?)[a-z.]?$")
PREFIXED_NUMBER = re.compile(r"^(?:[a-z]{1,3}|\d{1,2}) ?[-–] ?(\d{1,3})$|^(\d{1,3}) ?\| ?p ?a ?g")
NUMERALS = {numeral: value for value, numeral in enumerate(("i", "ii", "iii", "iv", "v", "vi", "vii", "viii"), 1)}
QUOTED = re.compile(
    r"^>|original message|forwarded message|oorspronkelijk bericht|(?:wrote|schreef|écrit|schrieb).{0,60}:$"
)
CONTENTS = re.compile(r"^(?:table of )?contents$|^inhoud(?:sopgave)?$|^inhalt|^sommaire|^[ií]ndice$|\.{5}")
CAPTION = re.compile(r"^(?:fig|tab[el]|photo|foto|afbeelding|abbildung|chart|cuadro)[a-z.]{0,4} ?\d")
SECTION = re.compile(
    r"^(?:(?:chapter|part|section|article|hoofdstuk|artikel|kapitel|chapitre|cap[ií]tulo|art[ií]culo) ([ivx]+|\d+)\b"
    r"|([ivx]{1,4})[.)]|(\d{1,2}(?:\.\d{1,2})*)\.?(?: [^\W\d]|$))"
)


def details_of(layouts: Sequence[Layout]) -> Fields:
    """Return the pages' values in each field of DETAILS."""
    structures, count = [layout.page.structure for layout in layouts], len(TRAITS)
    signs = [_signs(layout) if len(layout.body) else {} for layout in layouts]
    texts = {
        "rows": [zeroed([text[:24] for text in layout.lower if len(text) > 3]) for layout in layouts],
        "crown": [_trigrams(layout.lower[:2]) for layout in layouts],
        "hem": [_trigrams(layout.lower[-2:]) for layout in layouts],
    }
    numbers = {
        "lefts": [(layout.left * 1000).astype(int).tolist() for layout in layouts],
        "faces": [own[count::2] for own in structures],
        "programs": [own[count + 1 :: 2] for own in structures],
    }
    return {
        "signs": [[found.get(name, 0) for name in SIGNS] for found in signs],
        "edge_numbers": list(map(_edge_numbers, layouts)),
        "stamps": list(map(_stamps, layouts)),
        "columns": list(map(_columns, layouts)),
        "edges": list(map(_edges, layouts)),
        "traits": [own[:count] or (0,) * count for own in structures],
        **{name: of_texts(own, DETAIL_SKETCHES[name]) for name, own in texts.items()},
        **{name: of_numbers(own, DETAIL_SKETCHES[name]) for name, own in numbers.items()},
    }


def _edges(layout: Layout) -> list[tuple[float, ...]]:
    return [(layout.left[row], layout.right[row], layout.top[row]) if layout.count else (0, 0, 0) for row in (0, -1)]


def _trigrams(texts: Iterable[str]) -> list[str]:
    """They survive OCR's slips, and a glance that reads only part of a row."""
    ends = zeroed(text.replace(" ", "")[:36] for text in texts)
    return [text[at : at + 3] for text in ends for at in range(len(text) - 2)]


def _edge_numbers(layout: Layout) -> np.ndarray:
    """Any number that might count pages. Which of them does is told by the neighbouring pages."""
    found: dict[tuple[int, bool], tuple[int, int]] = {}
    tops = layout.top.tolist()
    for row in sorted({*range(min(10, layout.count)), *range(max(0, layout.count - 7), layout.count)}):
        text, foot, outer = layout.lower[row], tops[row] > 0.5, min(row, layout.count - 1 - row)
        edge = (tops[row] < 0.15 or tops[row] > 0.83 or (foot and row == layout.count - 1)) and outer < 5
        numbers = []
        if (named := lexicon.NAMED_NUMBER.search(text)) and (named[2] or len(text) < 30 or edge):
            numbers = [(lexicon.SPELT.get(named[1]) or int(named[1]), int(named[2] or 0), NAMED)]
        elif not edge:
            continue
        elif (named := lexicon.OUT_OF.search(text)) and int(named[1]) <= int(named[2]):
            numbers = [(int(named[1]), int(named[2]), NAMED)]
        elif bare := lexicon.BARE_NUMBER.search(text) or PREFIXED_NUMBER.match(text):
            numbers = [(int(bare[1] or bare[2]), 0, BARE)]
        elif numeral := NUMERALS.get(text.strip("-–() ")):
            numbers = [(numeral, 0, ROMAN)]
        elif outer < 3 and (loose := LOOSE_NUMBER.findall(text)):
            numbers = [(int(number), 0, LOOSE) for number in (loose[0], loose[-1])]
        for value, total, kind in numbers:
            found[value, foot] = max(found.get((value, foot), (0, 0)), (kind, total if total >= value else 0))
    table = np.zeros((4, MOST_NUMBERS), np.int16)
    surest = sorted((key for key in found if key[0]), key=lambda key: -found[key][0])[:MOST_NUMBERS]
    for at, (value, foot) in enumerate(surest):
        kind, total = found[value, foot]
        table[:, at] = value, total, kind, foot
    return table


def _stamps(layout: Layout) -> np.ndarray:
    """A release of records often numbers its documents, on each of their pages or only on the first."""
    found = np.zeros((2, 3), np.int32)
    for row in (*range(min(4, layout.count))[::-1], *range(max(0, layout.count - 4), layout.count)):
        top, text = float(layout.top[row]), layout.lower[row]
        if not 0.09 < top < 0.91 and (stamp := STAMP.match(text)) and not lexicon.NAMED_NUMBER.search(text):
            across = min(2, max(0, int(1.5 * (layout.left[row] + layout.right[row]))))
            found[int(top > 0.5), across] = 1 + int(stamp[1].replace(".", "")[-9:])
    return found


def _columns(layout: Layout) -> np.ndarray:
    body = slice(layout.body.start, layout.body.stop)
    covered = (layout.left[body, None] < MIDDLES) & (layout.right[body, None] > MIDDLES)
    return np.array([covered[:16].sum(axis=0), covered[-16:].sum(axis=0)])


def _signs(layout: Layout) -> dict[str, float]:
    body, lower = layout.body, layout.lower
    first, last, upper = body[0], body[-1], range(min(24, layout.count))
    fields = [row for row in upper if lexicon.FIELD.match(lower[row])]
    short = [row for row in upper if len(lower[row]) < 60]
    dated = next(((row, date) for row in short[:14] if (date := lexicon.DATE.search(lower[row]))), None)
    section = next((found for row in body[:2] if (found := SECTION.match(lower[row]))), None)
    ending = [row for row in body[-12:] if len(lower[row]) < 50]
    closing = next((row for row in ending[::-1] if lexicon.CLOSING.search(lower[row])), None)
    steps = layout.top[1:] - layout.top[:-1]
    beside = [*(steps[first:last] < 0.5 * layout.line_height).tolist(), False]
    head, level = max(1, layout.rows_above(0.3)), layout.top[first] - 1e-3
    font = next((line.font.lower() for line in layout.page.lines if line.top >= level), "")

    def early(row: int | None) -> float:
        return 0 if row is None else 1 / math.sqrt(1 + max(0, row - first))

    return _marks(layout) | {
        "words": math.log1p(float(layout.width.sum()) / layout.line_height) / 4,
        "fields_row": early(fields[0] if len(fields) > 1 else None),
        "fields_rows": min(6, len(fields)) / 6,
        "salutation_row": early(next((row for row in short if lexicon.SALUTATION.match(lower[row])), None)),
        "date_row": early(dated[0] if dated else None),
        "date_alone": bool(dated and len(lower[dated[0]]) - len(dated[1][0]) < 12),
        "quoted": early(next((row for row in body[:10] if QUOTED.search(lower[row])), None)),
        "contents": any(CONTENTS.search(lower[row]) for row in body[:5]),
        "caption": any(CAPTION.match(lower[row]) for row in body[:3]),
        "section": bool(section),
        "section_one": bool(section and (section[1] or section[2] or section[3]) in ("1", "i", "1.0", "1.1")),
        "first_width": layout.width[first],
        "first_left": layout.left[first],
        "first_height": min(1.5, abs(math.log(layout.height[first] / layout.line_height))),
        "first_bold": "bold" in font,
        "first_digits": share_of_digits(lower[first : first + 4]),
        "head_gap": steps[:head].max(initial=0),
        "head_side": share_of(layout.left[:head] > 0.55),
        "tabular": sum(beside) / len(beside),
        "tabular_top": sum(beside[:10]) / len(beside[:10]),
        "tabular_end": sum(beside[-10:]) / len(beside[-10:]),
        "last_width": layout.width[last],
        "last_left": layout.left[last],
        "last_digits": share_of_digits(lower[max(first, last - 3) : last + 1]),
        "last_short": share_of(layout.width[first : last + 1][-4:] < 0.35),
        "closing_row": 0 if closing is None else 1 / math.sqrt(1 + last - closing),
        "ends_colon": lower[last].endswith(":"),
        "small_end": min(1, max(-1, math.log(layout.height[-1] / layout.line_height))),
    }


def _marks(layout: Layout) -> dict[str, float]:
    """Ink that is no row of print: logos, stamps, signatures and pictures."""
    grey = layout.page.thumbnail[..., 1]
    height = len(grey)
    across = _touched(layout.top, layout.bottom, height)
    along = _touched(layout.left, layout.right, grey.shape[1])[:, 3:-3]
    unprinted = across.T @ along == 0
    marks = ((grey[:, 3:-3] < int(grey[::4, ::4].max()) - 24) & unprinted).sum(axis=1) / along.shape[1]
    end = min(height - 3, max(8, int(layout.bottom[layout.body[-1]] * height)))
    bands = {"top": marks[2:16], "middle": marks[16:-16], "end": marks[max(2, end - 14) : end + 4]}
    found = {f"marks_{name}": math.sqrt(band.sum() / len(band)) for name, band in bands.items()}
    return found | {"picture": share_of(marks > 0.5)}


def _touched(starts: np.ndarray, ends: np.ndarray, pixels: int) -> np.ndarray:
    """For each row of print, 1 at the pixels along one axis that it may darken."""
    late, early, onward = _pixels(pixels)
    first = late.searchsorted(starts, "right")
    return onward.take(first, axis=0) - onward.take(np.maximum(first, early.searchsorted(ends)), axis=0)


@cache
def _pixels(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each pixel's reach ends and starts, and for each a row with 1 from that pixel on."""
    places = np.arange(count) / count
    return places + 1.3 / count, places - 0.3 / count, np.triu(np.ones((count + 1, count), np.float32))
