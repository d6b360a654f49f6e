"""Makes lines of real and random text as scanners deliver them, and cuts them out as docseam does."""

import random
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import ImageFont
from wording import words

from docseam.ocr.geometry import corners_of, extents, rotated
from docseam.ocr.ppocr.recognition import GAP, HEIGHT, STRIP, UNKNOWN, crop

EM, BASELINE = 40, 70  # pixels, as drawn; the sheet has room for the lines above and below
LINE, MARGIN = 52, 6  # pixels of a real line's height, and of the margin round it
REAL = 0.62  # the share of strips that have real lines
FONTS = Path("/usr/share/fonts")
FAMILIES = {
    "LiberationSerif|NimbusRoman|FreeSerif": 20,
    "LiberationSans|NimbusSans|FreeSans|Carlito": 26,
    "NimbusMono|FreeMono|CourierPrime|Courier Prime|LiberationMono|cmuntt": 20,
    "DejaVu|C059|P052|URWBookman|URWGothic|Caladea|Charis|EBGaramond12|LinLibertine_R|LinBiolinum_R": 18,
    "OpenSans|Lato|Roboto|OCRB.otf|cmun[rsb]|Inconsolata|Anonymous|Oxygen|ComicNeue|LeagueSpartan|PT[SFMN]": 16,
    "GNUTypewriter|OCRA|Terminus|3270|B612|Cabin|Cantarell|Quicksand|Vollkorn": 6,
    "dkg|Breip|femkeklaver|Kristi|DancingScript|Humor|Z003": 3,
}
SCRIPTS = dict.fromkeys(["ru", "uk", "el", "he", "ar"], "DejaVuSans[.-]|FreeSerif[.B]|FreeMono[.]")
SCRIPTS |= dict.fromkeys(["zh", "ja"], "DroidSansFallback") | {"hi": "FreeSerif[.B]|FreeSans[.B]"}
SLANTED = re.compile("(?i)ital|obli|I[.]")
LOOKALIKES = {"'": "'’", '"': '"“”', "-": "---–"}


class Face(NamedTuple):
    font: Path
    language: str | None = None  # for another script than Latin


class Specimen(NamedTuple):
    """A line of a real page, with a margin all round, and what PP-OCR read in it."""

    picture: np.ndarray
    text: str


def cut_out(page: np.ndarray, corners: np.ndarray, text: str) -> Specimen:
    """Return the line with these corners as a specimen."""
    [width], [height] = extents(corners[None])
    along, down = (corners[1] - corners[0]) / width, (corners[3] - corners[0]) / height
    wider = corners + np.array([-along - down, along - down, along + down, down - along]) * height * MARGIN / LINE
    size = round(width / height * LINE) + 2 * MARGIN, LINE + 2 * MARGIN
    page = cv2.warpAffine(
        page,
        cv2.getAffineTransform(wider[:3].astype(np.float32) - 0.5, corners_of([0, 0, *size])[0, :3] - 0.5),
        size,
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return Specimen(page, text)


def strip(specimens: list[Specimen], rng: random.Random) -> tuple[np.ndarray, str]:
    """Return real or generated lines laid end to end, and their text."""
    image, texts, left, real = np.full((HEIGHT, STRIP), 255, np.uint8), [], GAP // 2, specimens and rng.random() < REAL
    while (room := STRIP - left - GAP // 2) >= 64:
        if real and (specimen := rng.choice(specimens)).picture.shape[1] * HEIGHT / LINE < room:
            line, text = _worn(specimen, rng)
        elif real and room > 200 and rng.random() < 0.9:
            continue
        else:
            line, text = _line(rng, min(room, rng.choice([rng.randint(32, 200), rng.randint(200, 700)])))
        if len(text) > 12 and rng.random() < 0.015:  # a page that lies upside down, or shows through, must be doubted
            line, text = cv2.flip(line, rng.choice([-1, -1, 0, 1])), re.sub(r"\S", UNKNOWN, text[::-1])
        if line.shape[1] <= room:
            image[:, left : left + line.shape[1]] = line
            texts.append(text)
            left += line.shape[1] + GAP
    return image, " ".join(filter(None, texts))


def _worn(specimen: Specimen, rng: random.Random) -> tuple[np.ndarray, str]:
    """Return a real line at another size, in a box that is a little off, and perhaps scanned once more."""
    picture, down = specimen.picture, np.exp(rng.uniform(np.log(14), np.log(46))) / LINE
    across = down * rng.choice([1, rng.uniform(0.8, 1.2)])
    if rng.random() < 0.5 and (paper := np.median(picture[::3, ::5])) > 128:
        image = _scanned(255 - cv2.convertScaleAbs(picture, alpha=255 / paper), across, down, rng)
    else:
        image = cv2.resize(picture, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
    slips = np.array([rng.gauss(0, 2.2) for _ in range(4)]).clip(-4, 4)
    box = np.array([MARGIN, MARGIN, picture.shape[1] - MARGIN, MARGIN + LINE]) + slips
    return _cropped(image, box * [across, down, across, down], rng), specimen.text


def _cropped(image: np.ndarray, box: np.ndarray, rng: random.Random) -> np.ndarray:
    width, height = np.maximum(box[2:] - box[:2], 1)
    corners = corners_of(box)[0]
    corners = rotated(corners, rng.gauss(0, 0.06) * height / max(width, 3 * height), corners.mean(axis=0))
    return crop(image, corners, width, height, stretch=1)


def _line(rng: random.Random, room: int) -> tuple[np.ndarray, str]:
    face = any_face(rng)
    squeeze = rng.choice([1, 1, rng.uniform(0.7, 1.25)])
    slack = rng.choice([0, 0, 0, 0, 0, 0.4])  # a small line's box is loose
    above, below = EM * rng.uniform(0.74, 1.1 + slack), EM * rng.uniform(0.08, 0.42 + slack)
    margins = rng.uniform(0, 0.35 * EM), rng.uniform(0, 0.35 * EM)
    longest = (room - 4) / HEIGHT * (above + below) / squeeze - sum(margins)
    sheet = np.zeros((3 * EM, int(max(longest, 0)) + 3 * EM), np.uint8)
    text, end = write(sheet, face, EM, longest, rng)
    for shift in (-1, 1):
        if rng.random() < 0.25:
            lines = np.roll(sheet, (shift * round(EM * rng.uniform(1.0, 1.35)), rng.randint(-EM, EM)), (0, 1))
            kept = np.s_[: BASELINE - EM * 3 // 4] if shift < 0 else np.s_[BASELINE + EM // 6 :]
            sheet[kept] = np.maximum(sheet[kept], lines[kept])
    _rule(sheet, end, rng)
    scale = np.exp(rng.uniform(np.log(9.5), np.log(34))) / EM  # 5 to 16 points at 150 dpi
    image = _scanned(sheet, scale * squeeze, scale, rng)
    box = np.array([EM - margins[0], BASELINE - above, end + margins[1], BASELINE + below])
    return _cropped(image, box * scale * [squeeze, 1, squeeze, 1], rng), text


def write(sheet: np.ndarray, face: Face, left: float, longest: float, rng: random.Random) -> tuple[str, float]:
    """Return the random text that was written on the sheet, and where it ends."""
    font = face.font
    spacing = EM * rng.choice([0, 0, 0, rng.uniform(-0.04, 0.03), rng.uniform(-0.02, 0.1)])
    space = _glyph(font, " ")[3] * rng.choice([1, 1, rng.uniform(0.75, 1), rng.uniform(1, 2.2)]) + 2 * max(spacing, 0)
    wobble, fading = rng.choice([0, 0, 0.8]), rng.choice([0, 0, 0, 0.4])  # a typewriter's
    written, x, end = [], left, left + EM / 2
    for word in words(rng, face.language):
        if not set(word) <= _letters(font):
            continue
        glyphs = [_glyph(font, rng.choice(LOOKALIKES.get(letter, letter))) for letter in word]
        if x + sum(glyph[3] + spacing for glyph in glyphs) > left + longest:
            continue
        for ink, across, down, advance in glyphs:
            top, start = BASELINE + down + round(rng.gauss(0, wobble)), round(x + across + rng.gauss(0, wobble))
            place = sheet[top : top + len(ink), start : start + ink.shape[1]]
            ink = ink[: len(place), : place.shape[1]]
            np.maximum(place, (ink * (1 - fading * rng.random())).astype(np.uint8) if fading else ink, out=place)
            x += advance + spacing
        written.append(word)
        end, x = x, x + space * (1 if rng.random() < 0.9 else rng.uniform(1, 3))
    return " ".join(written), end


def _rule(sheet: np.ndarray, end: float, rng: random.Random) -> None:
    """Underlines, and the frames of forms."""
    for chance, row in ((0.14, BASELINE + rng.randint(2, 14)), (0.05, BASELINE - rng.randint(33, 44))):
        if rng.random() < chance:
            sheet[row : row + rng.randint(1, 4), rng.choice([0, rng.randint(0, int(end))]) :] = 255
    for column in (EM - rng.randint(6, 14), int(end) + rng.randint(3, 12)):
        if rng.random() < 0.04:
            sheet[:, column : column + rng.randint(1, 3)] = 255


def _scanned(sheet: np.ndarray, across: float, down: float, rng: random.Random) -> np.ndarray:
    noise, ink = np.random.default_rng(rng.getrandbits(32)), sheet.astype(np.float32)

    def mottle(grain: float) -> np.ndarray:
        shape = [int(side / grain) + 2 for side in ink.shape]
        return cv2.resize(noise.standard_normal(shape, np.float32), ink.shape[::-1])

    if rng.random() < 0.06:  # a till's or a fax's dots
        ink[:: rng.randint(3, 5)] *= 0.2
    if rng.random() < 0.45:  # copied, or scanned in black and white
        fine = rng.uniform(0.5, 1)
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.6, 1.8))
        ink = cv2.resize(ink, None, fx=fine, fy=fine * rng.choice([1, 1, 1, 0.6]), interpolation=cv2.INTER_AREA)
        ink *= 255 / max(60.0, np.quantile(ink[::2, ::2], 0.995))
        rough = ink * (1 + mottle(rng.uniform(1.5, 8)) * rng.uniform(0, 0.3)) + mottle(1.5) * rng.uniform(0, 26)
        ink = (rough > rng.uniform(45, 165)) * np.float32(255)
    ink = cv2.resize(ink, (round(sheet.shape[1] * across), round(len(sheet) * down)), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.4:
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 0.4 + down))
    paper = rng.choice([255, 255, rng.uniform(150, 255)])
    image = paper - ink / 255 * paper * rng.choice([1, rng.uniform(0.35, 1)])
    if rng.random() < 0.3:
        image += mottle(rng.uniform(1, 2)) * rng.uniform(2, 16)
    if rng.random() < 0.12:
        image[noise.random(image.shape) < rng.uniform(0, 0.02)] = rng.choice([0, 0, 255])
    image = image.clip(0, 255).astype(np.uint8)
    if rng.random() < 0.35:
        image = cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(25, 85)])[1], 0)
    return image


def any_face(rng: random.Random) -> Face:
    """Return a font, and now and then a language in another script to write with it."""
    if rng.random() < 0.03:
        language = rng.choice(list(SCRIPTS))
        return Face(rng.choice(_fonts(SCRIPTS[language], False)), language)
    [family] = rng.choices(list(FAMILIES), list(FAMILIES.values()))
    return Face(rng.choice(_fonts(family, rng.random() < 0.12)))


@cache
def _fonts(family: str, slanted: bool) -> list[Path]:
    paths = sorted(path for path in FONTS.rglob("*.[ot]tf") if re.match(family, path.name))
    usable = [path for path in paths if not re.search("Math|Hair|Thin|SC", path.name) and _letters(path) & {"z", "中"}]
    return [path for path in usable if bool(SLANTED.search(path.name)) == slanted] or usable


@cache
def _letters(font: Path) -> set[str]:
    return set(map(chr, TTFont(font, lazy=True).getBestCmap() or ()))


@cache
def _glyph(font: Path, letter: str) -> tuple[np.ndarray, int, int, float]:
    """Its ink, where that lies from the pen, and how far the pen moves."""
    face = ImageFont.truetype(font, EM)
    mask, (across, down) = face.getmask2(letter, anchor="ls")
    return np.array(mask, np.uint8).reshape(mask.size[::-1]), across, down, face.getlength(letter)
