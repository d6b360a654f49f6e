"""What a page shows of being a first or a last page, whatever its type or language."""

import math
from collections.abc import Sequence

import numpy as np

from docseam.pages import lexicon
from docseam.pages.layout import Layout, share_of, weighted_quantile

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


def cues_of(layouts: Sequence[Layout], thumbnails: np.ndarray) -> np.ndarray:
    """Return each page's CUES."""
    found = np.array([[own.get(name, 0) for name in CUES] for own in map(_cues, layouts)], np.float32)
    for name, values in _pictures(thumbnails).items():
        found[:, CUES.index(name)] = values
    return found


def _cues(layout: Layout) -> dict[str, float]:
    page = layout.page
    found = {
        "aspect": math.log(page.height / page.width),
        "size": math.log(page.height * page.width / 5e5),
        "ocr": page.ocr,
        "glanced": page.glanced,
    }
    return found | _layout(layout) | _opening(layout) | _ending(layout) if len(layout.body) else found


def _pictures(thumbnails: np.ndarray) -> dict[str, np.ndarray]:
    grey = thumbnails[..., 1].astype(np.int16)
    paper = np.sort(grey[:, ::3, ::3].reshape(len(grey), -1))[:, -60]
    drawn = grey[:, 1:20, 2:-2] < paper[:, None, None] - 70  # small print is paler than this in a thumbnail
    red, green, blue = np.moveaxis(thumbnails[:, :20], -1, 0).astype(np.int16, "C")
    return {
        "logo": np.sqrt(drawn.mean(axis=(1, 2))),
        "colour": np.sqrt(np.mean(np.abs(red - green) + np.abs(green - blue) > 30, axis=(1, 2))),
        "paper": paper / 255,
        "ink": np.sqrt(np.maximum(0, paper - grey.sum(axis=(1, 2), dtype=np.int32) / grey[0].size) / 255),
    }


def _layout(layout: Layout) -> dict[str, float]:
    body = slice(layout.body.start, layout.body.stop)
    top, width = layout.top[body], layout.width[body]
    prose = width > PROSE
    first_prose = int(prose.argmax()) if prose.any() else None
    upper = ((layout.top < 0.45) & (layout.width > 2 * layout.height)).nonzero()[0]
    tallest = upper[layout.height[upper].argmax()] if len(upper) else None
    left, right = weighted_quantile(layout.left[body], width, 0.15), weighted_quantile(layout.right[body], width, 0.85)
    first = slice(0, min(8, layout.body.stop))
    middles = (layout.left[first] + layout.right[first]) / 2
    centred = (np.minimum(abs(middles - 0.5), abs(middles - (left + right) / 2)) < 0.03) & (
        layout.left[first] > left + 0.05
    )
    steps = top[1:] - top[:-1]
    steps = steps[steps > 0.5 * layout.line_height] / layout.line_height
    spacing = float(np.sort(steps)[len(steps) // 3]) if len(steps) else 1.0
    return {
        "rows": math.log1p(layout.count),
        "line_height": math.log(layout.line_height / 0.015),
        "margin_left": left,
        "margin_right": right,
        "first_top": layout.top[0],
        "body_top": top[0],
        "body_bottom": layout.bottom[layout.body.stop - 1],
        "prose": share_of(prose),
        "digits": share_of_digits(layout.lower),
        "title": 0 if tallest is None else min(1.5, math.log(layout.height[tallest] / layout.line_height)),
        "title_top": 0.5 if tallest is None else layout.top[tallest],
        "centred": math.sqrt(np.count_nonzero(centred)),
        "short_rows": math.log1p(len(prose) if first_prose is None else first_prose),
        "prose_top": 1 if first_prose is None else top[first_prose],
        "spacing": min(4, spacing),
        "opening_gaps": math.log1p(np.maximum(0, steps[:6] - spacing).sum()),
        "closing_gaps": math.log1p(np.maximum(0, steps[-6:] - spacing).sum()),
        "footer": math.sqrt(len(layout.foot)),
    }


def _opening(layout: Layout) -> dict[str, float]:
    upper = range(min(40, layout.rows_above(0.45)))
    head, text = layout.text(layout.head), layout.text(upper)
    fields = [(row, found[1]) for row in upper if (found := lexicon.FIELD.match(layout.lower[row]))]
    short = [row for row in layout.head[:8] if 0 < len(layout.lower[row]) < 60]
    worded = (row for row in layout.body[:8] if sum(map(str.isalpha, layout.lower[row][:12])) > 3)
    first = next(worded, layout.body[0])
    opener = layout.texts[first]
    return {
        "fields": min(4, len({name for _, name in fields})) / 4,
        # Fields further down a page belong to a quoted message.
        "fields_top": len({name for _, name in fields}) > 1 and fields[0][0] < layout.body.start + 4,
        "salutation": any(len(layout.lower[row]) < 60 and lexicon.SALUTATION.match(layout.lower[row]) for row in upper),
        "date": bool(lexicon.DATE.search(head)),
        "contact": min(3, len(lexicon.CONTACT.findall(text[:700]))) / 3,
        "kind": any(layout.texts[row][0].isupper() and lexicon.KIND.search(layout.lower[row]) for row in short),
        "annex": any(lexicon.ANNEX.match(layout.lower[row]) for row in short[:4]),
        "continued": bool(lexicon.CONTINUED.search(head)),
        "capitals": math.sqrt(sum(layout.texts[row].isupper() and len(layout.texts[row]) > 6 for row in short[:5])),
        "starts_lower": opener[:1].islower() and opener.count(" ") > 1,
        "starts_item": any(
            (item := item_number(layout.lower[row])) % 100 > 1
            or (not item and layout.texts[row][:1] in ("•", "·", "▪"))
            for row in layout.body[:2]
        ),
        "starts_prose": share_of(layout.width[first : first + 3] > PROSE),
    }


def _ending(layout: Layout) -> dict[str, float]:
    ending, last = layout.text(layout.ending), layout.body[-1]
    final = layout.texts[last]
    return {
        "closing": any(
            len(row) < 50 and lexicon.CLOSING.search(row) for row in layout.lower[max(0, last - 16) : last + 1]
        ),
        "signing": min(2, len(lexicon.SIGNING.findall(ending))) / 2,
        "total": bool(lexicon.TOTAL.search(ending)),
        "goes_on": bool(lexicon.CONTINUED.search(layout.text(range(max(0, last - 1), layout.count)))),
        "runs_on": layout.width[last] > PROSE
        and layout.bottom[last] > 0.75
        and (final[-1:].islower() or final[-1:] in ",-;"),
        "ends_prose": share_of(layout.width[: last + 1][-3:] > PROSE),
        "ends_stop": final.endswith("."),
    }


def share_of_digits(rows: list[str]) -> float:
    """Return the share of the rows' characters that are digits."""
    text = "".join(rows)
    coded = text.encode(errors="replace")
    return (len(coded) - len(coded.translate(None, b"0123456789"))) / max(1, len(text))


def item_number(row: str) -> int:
    """Return the number of a numbered paragraph, or else 0. Letters count from 101."""
    found = lexicon.ITEM.match(row)
    return 0 if not found else ord(found[3]) + 4 if found[3] else int(found[1] or found[2])
