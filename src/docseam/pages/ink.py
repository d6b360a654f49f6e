"""Tells what someone put on a page from what scanning did: grain, specks, holes, streaks and edges."""

import cv2
import numpy as np

from docseam.pages.render import pixels_a_millimetre

# Contrast is how much darker than the paper a mark is, from 0 to 1.
FAINTEST = 0.06  # a fainter mark cannot be told from the paper's grain
BLURRED = 0.8  # blurred marks keep this share of their contrast when they are blurred again
STRONGEST = 0.45  # the most that print on the other side of the sheet can have
DARKER, BOLDEST = 1.7, 2.6  # times the contrast of that side's text: what stands out, and what its logos can reach
# Lengths are in millimetres.
BROADEST_STROKE, SPECK, THIN, WORD_GAP = 5, 1.0, 1.6, 2.5
LEAST_WRITING, SEVERAL_LINES, LARGEST_HOLE, EDGE, MARGIN = 4.5, 12, 13, 5, 24


def has_ink(grey: np.ndarray, besides: np.ndarray) -> bool:
    """Return whether anything is written or drawn on a grey picture, outside the lines with these corners."""
    if np.ptp(grey) < FAINTEST * 255:
        return bool(grey.max() < 80)
    return Marks(grey).any_ink(besides)


def middle_of(image: np.ndarray) -> np.ndarray:
    """Return the picture of a page less its margins."""
    margin = round(min(MARGIN * pixels_a_millimetre(image), min(image.shape) / 4))
    return image[margin : -margin or None, margin : -margin or None]


class Marks:
    """The marks on a grey picture of a page."""

    def __init__(self, grey: np.ndarray) -> None:
        self.grey, self.scale = grey, pixels_a_millimetre(grey)
        smooth = cv2.GaussianBlur(grey, (3, 3), 0)
        self.paper = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, self._square(BROADEST_STROKE))
        contrast = cv2.bitwise_not(cv2.divide(smooth, np.maximum(self.paper, 1), scale=255))
        self.contrast = contrast.astype(np.float32)
        # Dust on the glass draws a streak along the whole page. Taking off the median also takes off the grain.
        self.contrast -= np.median(self.contrast[::48], axis=0)
        self.contrast -= np.median(self.contrast[:, ::48], axis=1, keepdims=True)
        self.contrast /= 255
        grain = -float(np.percentile(self.contrast[::13, ::13], 16))
        self.floor = max(FAINTEST, 6 * grain)

    def usual_level(self) -> float:
        """Return the contrast that most lines of faint marks reach within the margins, or 0 if there are none."""
        marks = middle_of(self.contrast)
        faint = (marks > self.floor) & (cv2.dilate((marks > STRONGEST).view(np.uint8), self._square(SPECK)) == 0)
        step = round(BROADEST_STROKE * self.scale)
        bands = (marks[top : top + step][faint[top : top + step]] for top in range(0, len(marks), step))
        levels = [float(np.percentile(band, 90)) for band in bands if band.size > step]
        return float(np.median(levels)) if levels else 0.0

    def level_of(self, lines: np.ndarray, turns: int) -> float:
        """Return the contrast of the lines that have these corners in the mirror, once that is so often turned."""
        mirror = np.rot90(self.contrast[:, ::-1], turns)
        peaks = [float(np.percentile(inside, 99)) for line in lines if (inside := mirror[self._box(line)]).size]
        return max(self.floor, float(np.median(peaks or [0])))

    def fill_lines(self, level: float) -> bool:
        """Return whether the marks of about that contrast take up several lines."""
        marked = middle_of(self.contrast) > max(self.floor, 0.6 * level)
        filled = [np.count_nonzero(marked.sum(axis=axis) > WORD_GAP * self.scale) for axis in (0, 1)]
        return bool(min(filled) > SEVERAL_LINES * self.scale)

    def are_blurred(self, level: float) -> bool:
        """Return whether the marks of about that contrast lack the thin strokes of a pen."""
        contrast = middle_of(self.contrast)
        chosen = (contrast > 0.8 * level) & (contrast < 1.35 * level)
        kept = cv2.GaussianBlur(contrast, (0, 0), self.scale / 4)[chosen].sum()
        return bool(kept > BLURRED * contrast[chosen].sum())

    def enhanced(self, level: float) -> np.ndarray:
        """Return the marks on white, with those of that contrast in black."""
        return (255 * (1.1 - self.contrast / level).clip(0, 1)).astype(np.uint8)

    def standing_out(self, level: float) -> np.ndarray:
        """Return the picture on white, with only what stands out from other print of that contrast.

        That print's bold letters and logos are darker than its text too, but a pen's strokes are also sharper.
        """
        detail = self.contrast - cv2.GaussianBlur(self.contrast, (0, 0), self.scale / 3)
        usual = detail[::2, ::2][abs(self.contrast[::2, ::2] - 0.8 * level) < 0.2 * level]
        sharper = detail > DARKER * np.percentile(usual, 95) if usual.size else True
        ceiling = min(STRONGEST, BOLDEST * level)
        kept = (sharper & (self.contrast > DARKER * level)) | (self.contrast > ceiling)
        kept |= self.paper < (1 - ceiling) * self._usual_paper()
        return np.where(cv2.dilate(kept.view(np.uint8), np.ones((5, 5), np.uint8)), self.grey, np.uint8(255))

    def any_ink(self, besides: np.ndarray) -> bool:
        """Return whether anything is written or drawn outside the lines with these corners."""
        marked = (self.contrast > self.floor).view(np.uint8)
        for line in besides:
            marked[self._box(line)] = 0
        return self._has_picture() or (bool(marked.any()) and self._has_writing(marked))

    def _usual_paper(self) -> float:
        return float(np.percentile(middle_of(self.paper)[::8, ::8], 90))

    def _has_picture(self) -> bool:
        """Marks that are broader than a stroke count as paper, so the paper is then uneven or dark."""
        usual = self._usual_paper()
        darker = middle_of(self.paper)[::4, ::4] < (1 - max(0.1, 1.5 * self.floor)) * usual
        darker[:, darker.mean(axis=0) > 0.95] = False  # a broad streak
        return bool(usual < 80 or darker.sum() * 16 > (0.8 * LARGEST_HOLE * self.scale) ** 2)

    def _has_writing(self, marked: np.ndarray) -> bool:
        _, pieces, stats, _ = cv2.connectedComponentsWithStats(marked)
        low, size = stats[:, :2] / self.scale, stats[:, 2:4] / self.scale
        room = np.minimum(low, np.array(marked.shape[::-1]) / self.scale - low - size).min(axis=1)
        hole = (room < MARGIN) & (size.max(axis=1) < LARGEST_HOLE) & (size.min(axis=1) > 3)
        kept = (size.max(axis=1) > SPECK) & (room > EDGE / 2)
        kept[0] = False  # the paper
        strokes = kept[pieces].view(np.uint8)
        words = cv2.dilate(strokes, self._square(WORD_GAP))
        for outline in cv2.findContours(words, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(outline)
            own = np.unique(pieces[y : y + height, x : x + width])
            own = own[kept[own]]
            breadth, length = np.sort(cv2.minAreaRect(outline)[1]) / self.scale - WORD_GAP
            straight = breadth < THIN and size[own].max() > 3 * THIN  # a fold, a staple or a slanting streak
            # Holes, staples and torn corners lie in the margins, where it takes a word to count.
            least = LARGEST_HOLE if room[own].min() < MARGIN else LEAST_WRITING
            if not straight and length > least and not hole[own].all():
                return True
        return False

    def _box(self, corners: np.ndarray) -> tuple[slice, slice]:
        edges = np.array([corners.min(axis=0) - self.scale, corners.max(axis=0) + self.scale])
        columns, rows = edges.T.clip(0).round().astype(int).tolist()
        return slice(*rows), slice(*columns)

    def _square(self, side: float) -> np.ndarray:
        return np.ones((round(side * self.scale) | 1,) * 2, np.uint8)
