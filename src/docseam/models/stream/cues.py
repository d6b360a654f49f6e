"""What a page shows of being a first or a last page, whatever its type or language."""

import math
from collections import defaultdict

import numpy as np

from docseam.models.stream import lexicon
from docseam.models.stream.sheet import Sheet, weighted_quantile

LAYOUT = (
    *("rows", "line_height", "margin_left", "margin_right", "first_top", "body_top", "body_bottom", "prose", "digits"),
    *("title", "title_top", "centred", "short_rows", "prose_top", "spacing", "opening_gaps", "closing_gaps", "footer"),
    *("logo", "colour", "paper", "ink", "aspect", "size", "ocr", "glanced"),
)
OPENING = (
    *("fields", "fields_top", "salutation", "date", "contact", "kind", "annex", "continued"),
    *("capitals", "starts_lower", "starts_item", "starts_prose"),
)
ENDING = ("closing", "signing", "total", "goes_on", "runs_on", "ends_prose", "ends_stop")
CUES = (*LAYOUT, *OPENING, *ENDING)
PROSE = 0.45  # a row at least this wide is running text


def cues_of(sheet: Sheet) -> list[float]:
    found: dict[str, float] = defaultdict(float, _picture(sheet))
    if len(sheet.body):
        found |= _layout(sheet) | _opening(sheet) | _ending(sheet)
    return [found[name] for name in CUES]


def _picture(sheet: Sheet) -> dict[str, float]:
    page = sheet.page
    grey = page.thumbnail[..., 1].astype(np.int16)
    paper = float(np.sort(grey[::3, ::3], axis=None)[-60])
    drawn = grey[1:20, 2:-2] < paper - 70  # small print is paler than this in a thumbnail
    red, green, blue = page.thumbnail[:20].astype(np.int16).transpose(2, 0, 1)
    return {
        "logo": math.sqrt(drawn.mean()),
        "colour": math.sqrt(np.mean(np.abs(red - green) + np.abs(green - blue) > 30)),
        "paper": paper / 255,
        "ink": math.sqrt(max(0, paper - grey.mean()) / 255),
        "aspect": math.log(page.height / page.width),
        "size": math.log(page.height * page.width / 5e5),
        "ocr": page.ocr,
        "glanced": page.glanced,
    }


def _layout(sheet: Sheet) -> dict[str, float]:
    body = slice(sheet.body.start, sheet.body.stop)
    top, width = sheet.top[body], sheet.width[body]
    prose = width > PROSE
    upper = np.flatnonzero((sheet.top < 0.45) & (sheet.width > 2 * sheet.height))
    tallest = upper[sheet.height[upper].argmax()] if len(upper) else None
    left, right = weighted_quantile(sheet.left[body], width, 0.15), weighted_quantile(sheet.right[body], width, 0.85)
    first = slice(0, min(8, sheet.body.stop))
    middles = (sheet.left[first] + sheet.right[first]) / 2
    centred = (np.minimum(abs(middles - 0.5), abs(middles - (left + right) / 2)) < 0.03) & (
        sheet.left[first] > left + 0.05
    )
    steps = np.diff(top)
    steps = steps[steps > 0.5 * sheet.line_height] / sheet.line_height
    spacing = float(np.sort(steps)[len(steps) // 3]) if len(steps) else 1.0
    text = "".join(sheet.lower)
    return {
        "rows": math.log1p(sheet.count),
        "line_height": math.log(sheet.line_height / 0.015),
        "margin_left": left,
        "margin_right": right,
        "first_top": sheet.top[0],
        "body_top": top[0],
        "body_bottom": sheet.bottom[sheet.body.stop - 1],
        "prose": prose.mean(),
        "digits": sum(map(text.count, "0123456789")) / max(1, len(text)),
        "title": 0 if tallest is None else min(1.5, math.log(sheet.height[tallest] / sheet.line_height)),
        "title_top": 0.5 if tallest is None else sheet.top[tallest],
        "centred": math.sqrt(centred.sum()),
        "short_rows": math.log1p(prose.argmax() if prose.any() else len(prose)),
        "prose_top": top[prose.argmax()] if prose.any() else 1,
        "spacing": min(4, spacing),
        "opening_gaps": math.log1p(np.maximum(0, steps[:6] - spacing).sum()),
        "closing_gaps": math.log1p(np.maximum(0, steps[-6:] - spacing).sum()),
        "footer": math.sqrt(len(sheet.foot)),
    }


def _opening(sheet: Sheet) -> dict[str, float]:
    upper = range(min(40, int(np.sum(sheet.top < 0.45))))
    head, text = sheet.text(sheet.head), sheet.text(upper)
    fields = [(row, found[1]) for row in upper if (found := lexicon.FIELD.match(sheet.lower[row]))]
    short = [row for row in sheet.head[:8] if 0 < len(sheet.lower[row]) < 60]
    worded = [row for row in sheet.body[:8] if sum(map(str.isalpha, sheet.lower[row][:12])) > 3]
    first = worded[0] if worded else sheet.body[0]
    opener = sheet.texts[first]
    return {
        "fields": min(4, len({name for _, name in fields})) / 4,
        # Fields further down a page belong to a quoted message.
        "fields_top": len({name for _, name in fields}) > 1 and fields[0][0] < sheet.body.start + 4,
        "salutation": any(len(sheet.lower[row]) < 60 and lexicon.SALUTATION.match(sheet.lower[row]) for row in upper),
        "date": bool(lexicon.DATE.search(head)),
        "contact": min(3, len(lexicon.CONTACT.findall(text[:700]))) / 3,
        "kind": any(sheet.texts[row][0].isupper() and lexicon.KIND.search(sheet.lower[row]) for row in short),
        "annex": any(lexicon.ANNEX.match(sheet.lower[row]) for row in short[:4]),
        "continued": bool(lexicon.CONTINUED.search(head)),
        "capitals": math.sqrt(sum(sheet.texts[row].isupper() and len(sheet.texts[row]) > 6 for row in short[:5])),
        "starts_lower": opener[:1].islower() and opener.count(" ") > 1,
        "starts_item": any(
            (item := item_number(sheet.lower[row])) % 100 > 1 or (not item and sheet.texts[row][:1] in ("•", "·", "▪"))
            for row in sheet.body[:2]
        ),
        "starts_prose": (sheet.width[first : first + 3] > PROSE).mean(),
    }


def _ending(sheet: Sheet) -> dict[str, float]:
    ending, last = sheet.text(sheet.ending), sheet.body[-1]
    final = sheet.texts[last]
    return {
        "closing": any(
            len(row) < 50 and lexicon.CLOSING.search(row) for row in sheet.lower[max(0, last - 16) : last + 1]
        ),
        "signing": min(2, len(lexicon.SIGNING.findall(ending))) / 2,
        "total": bool(lexicon.TOTAL.search(ending)),
        "goes_on": bool(lexicon.CONTINUED.search(sheet.text(range(max(0, last - 1), sheet.count)))),
        "runs_on": sheet.width[last] > PROSE
        and sheet.bottom[last] > 0.75
        and (final[-1:].islower() or final[-1:] in ",-;"),
        "ends_prose": (sheet.width[sheet.ending[-3:]] > PROSE).mean(),
        "ends_stop": final.endswith("."),
    }


def item_number(row: str) -> int:
    """Of a numbered paragraph; letters count from 101. Otherwise 0."""
    found = lexicon.ITEM.match(row)
    return 0 if not found else ord(found[3]) + 4 if found[3] else int(found[1] or found[2])
