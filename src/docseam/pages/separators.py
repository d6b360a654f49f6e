"""Recognises the sheets that people lay between documents before they scan a pile."""

import re
from collections.abc import Callable

import numpy as np

from docseam.pages.page import Page, boxes_of
from docseam.pages.render import pixels_a_millimetre
from docseam.pages.trust import outside

NAMED = re.compile(
    r"patch[ -]?(?:code|page|sheet|t\b|i+\b|[1-6]\b)|separat(?:or|ion) (?:sheet|page)|^\W*s[eé]para(?:tor|teur|dor)\W*$"
    r"|(?:document|batch|job|file|page|scan) ?(?:separator|divider)|s[cg]heidings(?:blad|vel|pagina)|tussenblad"
    r"|trenn(?:blatt|seite|er\b)|(?:feuille|page) de s[eé]paration|intercalaire|(?:hoja|p[aá]gina) separadora"
    r"|^\W*(?:new|next|nieuw|volgend|neues|nouveau|nuevo) do[ck]umento?\W*$|sheet (?:between|in front of each)",
    re.I | re.M,
)
NAMED_IN_CODE = re.compile(r"(?i)^\W*(?:patch|sep(?:arat|\b|[_\d])|split|trenn|scheid|(?:new|next)[\W_]?doc)|separator")
PLAIN_CODE = re.compile(r"(?!\w+://|www\.)[^\n]{1,48}\Z")  # a link or a payment order belongs to a document
# How much print a sheet may have, in line heights. Words cannot be counted, since a glance does not read them all.
WITH_PATCH_CODE, WHEN_NAMED = 100, 500
WITH_ANY_CODE = 40  # letters and digits, beside those that repeat the code
SHORTEST_PATCH, THINNEST_BAR, STEP = 30, 0.8, 5  # millimetres
QUIET = 5  # millimetres of paper that a code needs around it
CONTRAST = 24  # shades of grey: a row with less is taken for bare paper


def is_separator(page: Page, picture: Callable[[], np.ndarray]) -> bool:
    """Return whether the page is there only for its patch code, barcode or QR code. `picture` draws it in grey."""
    if len(page.lines) > 30 or (amount := sum(map(page.length_of, page.lines))) > WHEN_NAMED:
        return False
    named = bool(NAMED.search(page.text))
    if not (named or amount < WITH_PATCH_CODE):
        return False
    shades = page.thumbnail[..., 1]
    dark = shades < 0.75 * np.median(shades)
    if not 4 <= dark.sum() < 0.4 * dark.size:
        return False
    if not (page.ocr or named or len(page.lines) < 3 or outside(boxes_of(page), dark).sum() >= 4):
        return False  # a text layer accounts for all that is dark, and has too many lines for a barcode's font
    grey = picture()
    if _has_patch_code(grey) or _has_patch_code(grey.T):
        return True
    import zxingcpp

    rows = _near_print(grey)
    for code in zxingcpp.read_barcodes(grey[rows], try_invert=False) if len(rows) else ():
        corner, opposite = code.position.top_left, code.position.bottom_right
        row = rows.take((corner.y + opposite.y) // 2, mode="clip")
        middle = np.array([row, (corner.x + opposite.x) / 2]) / grey.shape
        # A code in the margin steers a machine that folds letters, and is on their backs too.
        central = abs(middle - 0.5).max() < 0.42
        alone = (
            central and sum(map(str.isalnum, page.text.replace(code.text, ""))) < WITH_ANY_CODE and dark.mean() < 0.15
        )
        if named or NAMED_IN_CODE.search(code.text) or (alone and PLAIN_CODE.match(code.text)):
            return True
    return False


def _near_print(grey: np.ndarray) -> np.ndarray:
    """The rows of the picture that are worth searching: most of such a page is empty."""
    margin = round(QUIET * pixels_a_millimetre(grey))
    near = np.convolve(np.ptp(grey, axis=1) > CONTRAST, np.ones(2 * margin + 1))
    return np.flatnonzero(near[margin : margin + len(grey)])


def _has_patch_code(grey: np.ndarray) -> bool:
    """Whether rows of the picture, one after another, cross the four bars of a patch code at one place."""
    scale = pixels_a_millimetre(grey)
    rows = np.ascontiguousarray(grey[:: max(1, round(STEP * scale))])
    dark = rows < 0.5 * np.percentile(rows[:, ::4], 90)
    runs: dict[int, int] = {}  # for each place where the last row had a code, how many rows in turn had it
    for row, inked in zip(dark, dark.any(axis=1).tolist(), strict=True):
        runs = {
            place: 1 + max((count for above, count in runs.items() if abs(above - place) < scale), default=0)
            for place in (_patches_in(row, scale) if inked else ())
        }
        if runs and max(runs.values()) * STEP >= SHORTEST_PATCH:
            return True
    return False


def _patches_in(row: np.ndarray, scale: float) -> list[int]:
    """A code has wide bars of 5 mm and narrow ones of 2 mm, with gaps of 2 mm. Copiers enlarge and reduce it."""
    edges = np.flatnonzero(np.diff(row, prepend=False, append=False))
    widths = np.diff(edges, prepend=-len(row), append=2 * len(row)) / scale  # paper and bars in turn
    places = []
    for first in (np.flatnonzero(widths[1:-7:2] > THINNEST_BAR) * 2 + 1).tolist():
        bars, gaps = widths[first : first + 7 : 2], widths[first + 1 : first + 6 : 2]
        narrow, wide = bars.min(), bars.max()
        even = (
            THINNEST_BAR < narrow < 6 and 0.5 * narrow < gaps.min() and gaps.max() < min(2 * narrow, 1.6 * gaps.min())
        )
        two_kinds = 1.6 < wide / narrow < 4.5 and ((bars < 1.4 * narrow) | (bars > 0.8 * wide)).all()
        if even and two_kinds and min(widths[first - 1], widths[first + 7]) > 1.5 * gaps.max():
            places.append(int(edges[first - 1]))
    return places
