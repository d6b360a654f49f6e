"""Takes off a scan the print that shows through from the other side of its sheet."""

from functools import cache

import numpy as np

from docseam.ocr.engine import Engine, OcrSettings, corners_in, load_engine, mean_confidence
from docseam.pages.ink import FAINTEST, STRONGEST, Marks, middle_of
from docseam.pages.upright import LEGIBLE, read_upright, sample

FAINT, BARELY = 0.2, 0.12  # contrast below which print may be too blurred to read, or too faint
PLAIN, UNREAD, BETTER = 0.85, 0.5, 0.2  # mean word confidences, and by how much the mirror must win in between


def without_show_through(grey: np.ndarray, settings: OcrSettings) -> np.ndarray:
    """Return the grey picture of a page, less the other side's print if the page has little of its own."""
    if _is_faint(grey):
        marks = Marks(grey)
        if (level := marks.usual_level()) and (behind := _level_behind(marks, level, load_engine(settings))):
            return marks.standing_out(behind)
    return grey


def _level_behind(marks: Marks, level: float, engine: Engine) -> float:
    """The contrast of the other side's print, or 0. A single line must be plain to read in a mirror."""
    many, enhanced = marks.fill_lines(level), marks.enhanced(level)

    @cache
    def as_it_lies() -> float:
        return mean_confidence(read_upright(engine, enhanced, sample)[1])

    if many and level < FAINT and marks.are_blurred(level) and as_it_lies() < LEGIBLE:  # a faded receipt still reads
        return level
    turns, lines = read_upright(engine, np.ascontiguousarray(enhanced[:, ::-1]), sample)
    mirrored = mean_confidence(lines)
    straight = 0 if many and mirrored > PLAIN else as_it_lies()
    if mirrored > max(straight + BETTER, 0 if many else PLAIN):
        return min(level, marks.level_of(corners_in([line for line in lines if line.words]), turns))
    return level if many and level < BARELY and straight < UNREAD else 0


def _is_faint(grey: np.ndarray) -> bool:
    """Print on the page itself, however thin, has dark pixels among its grey ones."""
    shades = middle_of(grey)[::4, ::4]
    paper = int(np.median(shades[::4, ::4]))
    dark = np.count_nonzero(shades < int(paper * (1 - STRONGEST)), axis=0)
    dark = dark[dark < 0.9 * len(shades)].sum()  # less any streak
    faint = np.count_nonzero(shades < int(paper * (1 - FAINTEST)))
    return bool(faint > 20 and dark < faint / 8)
