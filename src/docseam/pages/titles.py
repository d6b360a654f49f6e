"""Finds what a page gives as its title, or a letter or e-mail as its subject."""

import math
import re
from functools import lru_cache

import numpy as np

from docseam.ocr.engine import mean_confidence
from docseam.pages import lexicon
from docseam.pages.dates import without_dates
from docseam.pages.layout import Layout

SUBJECT = re.compile(
    r"(?:subject|subj?|re|regarding|onderwerp|betreft|betreff|betr|objet|concerne|asunto|oggetto|assunto)"
    r"\.? ?(?:[:;] ?|$)"
    r"|(?:subject|onderwerp|betreft|betreff) "
)
KIND = re.compile(
    lexicon.KIND.pattern + r"|\b(?:amendment|addendum|affidavit|analysis|announcement|assessment|bill|budget|complaint"
    r"|confirmation|deed|disclosure|estimate|guide|lease|manual|meeting|motion|opinion|petition|plan|procedures?"
    r"|quotation|request|return|review|schedule|sheet|warrant|\w*(?:aanslag|akte|besluitenlijst|bevestiging|opgave|polis"
    r"|specificatie|strook|vergunning|voorstel|bescheinigung|bestätigung|mahnung|schein)|advies|angebot|gutschrift"
    r"|arrêté|décision|devis|rapport|relevé|acta|acuerdo|certificado|oficio|recibo|fattura|fatura"
    r"|declaración|estimación|resolución|convocatoria|procès-verbal|compte rendu|délibération|loss run|newsletter"
    r"|comprobante|relación|balance|code of|objectives|session|invitation|einladung|\w+(?:schrift|protokoll)|aviso)\b"
)
SENDER = re.compile(
    r"\b(?:inc|llc|llp|ltd|corp|corporation|company|co\.|gmbh|b\.?v|n\.?v|s\.a|sarl|sdn|bhd|department|ministry|ministerie"
    r"|university|county|township|gemeente|(?:city|town|state|village|office) of|united states)\b"
)
NO_TITLE = re.compile(
    r"\W*(?:draft(?: document)?|attachments?|enclosures?|bijlagen?|anlagen?|(?:no|nr)\. .*|confidential"
    r"|for immediate release|copy|original|sample|concept|vertrouwelijk|kopie|entwurf|doc\W*[\d.]+)\W*$"
)
LABEL = re.compile(r"[^\W\d]+(?: (?:no|nr|number)\b\.?)?[ #]+(?:[a-z]|[ivx]+|[\w.-]*\d[\w.-]*)")  # as in "exhibit c"
STRAY = re.compile(r"^(?:[^\w\"'“‘(¿¡]+|[Xxl] (?=[A-Z][a-z]))+")  # what OCR makes of a logo beside the title
BOLD = re.compile(r"(?i)bold|black|heavy|demi")
WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\u9fff]{2}")
MOST_ROWS, LONGEST = 24, 120  # rows that are tried, and characters in a title
GOOD, FAIR = 1.3, 0.9  # the score that a title needs, and the row that completes a mere label
NAMES_A_KIND = 1.6  # what a word such as "invoice" adds to a score
LARGEST_BODY = 0.03  # of the page's shorter side. On a cover, most of the print is larger.
LONG_ROW = 26  # line heights


def title_in(layout: Layout, rows: list[int]) -> str | None:
    """Return the title that these rows spell, or None if there are none."""
    text = " ".join(layout.texts[row] for row in rows)
    if labelled := SUBJECT.match(text.lower()):
        text = text[labelled.end() :]
    if len(text) > LONGEST:
        text = text[:LONGEST].rsplit(" ", 1)[0]
    return STRAY.sub("", "".join(filter(str.isprintable, text))).rstrip(" ,:;-–_*|") or None


def _subject_rows(layout: Layout) -> list[int]:
    """The rows that follow a label such as "Subject:", which a glance may not have read."""
    for row in range(layout.rows_above(0.55)):
        if (labelled := SUBJECT.match(layout.lower[row])) and layout.texts[row][0].isupper():
            beside = labelled.end() < len(layout.lower[row]) or len(layout.lines[row]) > 1
            if (value := row if beside else layout.value_of(row)) is None:
                continue
            text = layout.lower[value]
            if not text or (
                WORD.search(text) and not lexicon.SALUTATION.match(text) and not lexicon.FIELD.fullmatch(text)
            ):
                return [value, value + 1] if _wraps(layout, value) else [value]
    return []


def title_rows(layout: Layout) -> list[int]:
    """Return the rows that hold the subject or the title, if anything on the page stands out as one."""
    if subject := _subject_rows(layout):
        return subject
    scores = _scores(layout)
    if max(scores, default=0) < GOOD:
        return []
    block = [best := scores.index(max(scores))]
    while len(block) < 3 and _goes_on(layout, block[-1], block[-1] + 1):
        block.append(block[-1] + 1)
    while len(block) < 3 and _goes_on(layout, block[0], block[0] - 1):
        block.insert(0, block[0] - 1)
    if len(block) == 1 and LABEL.fullmatch(layout.lower[best]):
        near = [row for row, score in enumerate(scores) if 0 < abs(row - best) < 3 and score > FAIR]
        block += sorted(near, key=lambda row: -scores[row])[:1]
    return block


def _scores(layout: Layout) -> list[float]:
    """A score for each of the first rows. One that comes after running text is more likely a section's heading."""
    count = layout.count if layout.count < 16 else min(MOST_ROWS, layout.rows_above(0.5))
    boxes = np.array([layout.left, layout.top, layout.right, layout.height]).T[:count].tolist()
    scores, after_prose = [], False
    for row, (box, running) in enumerate(zip(boxes, _prose(layout, count), strict=True)):
        prose = box[2] - box[0] > 0.3 and running and not layout.texts[row].isupper()
        scores.append(_score(layout, row, -1.5 * prose - 0.6 * after_prose, *box))
        after_prose |= prose and box[2] - box[0] > 0.6
    return scores


def _score(layout: Layout, row: int, score: float, left: float, top: float, right: float, height: float) -> float:
    """The costly tests come last, since every page is tried."""
    text, lower = layout.texts[row], layout.lower[row]
    if len(text) < 3:
        return 0
    usual = min(layout.line_height, LARGEST_BODY * min(1, layout.page.width / layout.page.height))
    size, bold, capitals = math.log2(height / usual), _is_bold(layout.lines[row][0].font), text.isupper()
    size *= 1.3 if layout.page.ocr else 1  # OCR gives small and large print much the same margin
    centred = abs(left + right - 1) < 0.07 and right - left < 0.7
    if not (size > 0.15 or bold or capitals or centred or len(text) < 45 or row < 2):
        return 0
    score += 0.4 + 2 * min(size, 1) + 0.6 * bold + 0.4 * capitals + 0.5 * centred - 1.5 * top
    score -= 0.8 * (":" in text and size < 0.3) + 0.8 * text.endswith((".", ",")) + (text[0].islower() and size < 1)
    if score + NAMES_A_KIND < FAIR:
        return 0
    if KIND.search(lower) or lexicon.ANNEX.match(lower):
        score += NAMES_A_KIND
    elif score >= FAIR:
        score -= 1.2 * _is_letterhead(layout, row) + 0.7 * (len(lower) < 12)  # a logo is short
    if score < FAIR or not _may_be_title(layout, row):
        return 0
    in_table = np.count_nonzero(abs(layout.top - top) < height / 2) > 3
    return float(score - in_table - 1.2 * bool(lexicon.ITEM.match(lower) or lower[0] == "("))


def _is_letterhead(layout: Layout, row: int) -> bool:
    """Whether a row names an organisation, or stands at the top with an address or above a salutation."""
    if SENDER.search(layout.lower[row]):
        return True
    if layout.top[row] > 0.17:
        return False
    above = (layout.left < layout.right[row]) & (layout.right > layout.left[row]) | (layout.top[row] < 0.1)
    near = np.flatnonzero(above & (abs(layout.top - layout.top[row]) < 0.06))
    return bool(lexicon.CONTACT.search(layout.text(near))) or any(map(lexicon.SALUTATION.match, layout.lower[:40]))


def _wraps(layout: Layout, row: int) -> bool:
    """Whether a long subject goes on in the next row."""
    if row + 1 == layout.count or layout.width[row] < 0.35 or layout.left[row + 1] < layout.left[row] - 0.01:
        return False
    following = layout.lower[row + 1]
    close = 0.5 < (layout.top[row + 1] - layout.top[row]) / layout.height[row] < 1.4
    return bool(
        close
        and ":" not in following
        and not lexicon.SALUTATION.match(following)
        and layout.width[row + 1] < layout.width[row]
    )


@lru_cache(256)
def _is_bold(font: str) -> bool:
    return bool(BOLD.search(font))


def _prose(layout: Layout, count: int) -> list[bool]:
    """For each of the first rows, whether it is long, of the usual size, and runs on in the next one."""
    page, height = layout.page, layout.height
    long = layout.width * page.width / (height * page.height) >= LONG_ROW
    runs_on = layout.top[1:] - layout.bottom[:-1] < 0.7 * height[:-1]
    return [*((long & (height <= 1.4 * layout.line_height))[:-1] & runs_on).tolist(), False][:count]


def _may_be_title(layout: Layout, row: int) -> bool:
    lower = layout.lower[row]
    if not WORD.search(lower) or 0 < mean_confidence(layout.lines[row]) < 0.6:
        return False
    if lexicon.CONTACT.search(lower) or lexicon.SALUTATION.match(lower) or lexicon.FIELD.match(lower):
        return False
    rest = lexicon.NAMED_NUMBER.sub("", without_dates(lower))
    return not NO_TITLE.match(lower) and bool(KIND.match(rest) or sum(map(str.isalpha, rest)) > 0.4 * len(lower))


def _goes_on(layout: Layout, row: int, other: int) -> bool:
    """Whether the row above or below is another line of the same title."""
    if not 0 <= other < layout.count or not 0.5 < abs(layout.top[other] - layout.top[row]) / layout.height[row] < 1.7:
        return False
    alike = (
        layout.lines[other][0].font == layout.lines[row][0].font
        and abs(math.log(layout.height[other] / layout.height[row])) < 0.15
    )
    lefts, rights = layout.left[other] - layout.left[row], layout.right[other] - layout.right[row]
    aligned = min(abs(lefts), abs(lefts + rights) / 2) < 0.02
    same_case = layout.texts[other].isupper() == layout.texts[row].isupper()
    set_off = (
        layout.height[row] > 1.15 * layout.line_height
        or layout.texts[row].isupper()
        or _is_bold(layout.lines[row][0].font)
    )
    return bool(alike and aligned and same_case and set_off and _may_be_title(layout, other))
