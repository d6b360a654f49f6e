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
    r"(?:subject|subj|re|regarding|onderwerp|betreft|betreff|betr|objet|concerne|asunto|oggetto|assunto)"
    r"\.? ?(?:[:;] ?|$)"
    r"|(?:subject|onderwerp|betreft|betreff) "
)
KIND = re.compile(
    lexicon.KIND.pattern + r"|\b(?:amendment|addendum|affidavit|analysis|announcement|assessment|bill|budget|complaint"
    r"|confirmation|deed|disclosure|estimate|guide|lease|manual|meeting|motion|opinion|petition|plan|procedures?"
    r"|quotation|request|return|review|schedule|sheet|warrant|\w*(?:aanslag|akte|besluitenlijst|bevestiging|opgave|polis"
    r"|specificatie|strook|vergunning|voorstel|bescheinigung|bestätigung|mahnung|schein)|advies|angebot|gutschrift"
    r"|arrêté|décision|devis|rapport|relevé|acta|acuerdo|certificado|oficio|recibo|fattura|fatura"
    r"|declaración|estimación|resolución|convocatoria|procès-verbal|compte rendu|délibération|loss run|newsletter)\b"
)
SENDER = re.compile(
    r"\b(?:inc|llc|llp|ltd|corp|corporation|company|co\.|gmbh|b\.?v|n\.?v|s\.a|sarl|sdn|bhd|department|ministry|ministerie"
    r"|university|county|township|gemeente|(?:city|town|state|village|office) of|united states)\b"
)
NO_TITLE = re.compile(
    r"\W*(?:draft|confidential|copy|original|sample|concept|vertrouwelijk|kopie|entwurf|doc\W*[\d.]+)\W*$"
)
LABEL = re.compile(r"[^\W\d]+(?: (?:no|nr|number)\b\.?)?[ #]+(?:[a-z]|[ivx]+|[\w.-]*\d[\w.-]*)")  # as in "exhibit c"
BOLD = re.compile(r"(?i)bold|black|heavy|demi")
WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\u9fff]{2}")
MOST_ROWS, LONGEST = 24, 120  # rows that are tried, and characters in a title
GOOD, FAIR = 1.5, 0.9  # the score that a title needs, and the row that completes a mere label
NAMES_A_KIND = 1.6  # what a word such as "invoice" adds to a score
LONG_ROW = 26  # line heights


def title_in(layout: Layout, rows: list[int]) -> str | None:
    """Return the title that these rows spell, or None if there are none."""
    text = " ".join(layout.texts[row] for row in rows)
    if labelled := SUBJECT.match(text.lower()):
        text = text[labelled.end() :]
    if len(text) > LONGEST:
        text = text[:LONGEST].rsplit(" ", 1)[0]
    return "".join(filter(str.isprintable, text)).strip(" ,:;-–_*") or None


def title_rows(layout: Layout) -> list[int]:
    """Return the rows that hold the title, if anything on the page stands out as one."""
    rows = [row for row, top in enumerate(layout.top[:MOST_ROWS].tolist()) if top < 0.5 or layout.count < 16]
    for row in rows:
        if (labelled := SUBJECT.match(layout.lower[row])) and layout.texts[row][0].isupper():
            value = row if labelled.end() < len(layout.lower[row]) else layout.value_of(row)
            if value is not None and WORD.search(layout.lower[value]):
                return [value]
    boxes = np.stack([layout.left, layout.top, layout.right, layout.height], axis=1)[rows].tolist()
    scores = [_score(layout, row, *box) for row, box in zip(rows, boxes, strict=True)]
    if not rows or max(scores) < GOOD:
        return []
    block = [rows[scores.index(max(scores))]]
    while len(block) < 3 and _goes_on(layout, block[-1], block[-1] + 1):
        block.append(block[-1] + 1)
    while len(block) < 3 and _goes_on(layout, block[0], block[0] - 1):
        block.insert(0, block[0] - 1)
    if len(block) == 1 and LABEL.fullmatch(layout.lower[block[0]]):
        near = [
            at for at, row in enumerate(rows) if 0 < abs(row - block[0]) < 3 and not SENDER.search(layout.lower[row])
        ]
        block += [rows[at] for at in sorted(near, key=lambda at: -scores[at])[:1] if scores[at] > FAIR]
    return block


def _score(layout: Layout, row: int, left: float, top: float, right: float, height: float) -> float:
    """The costly tests come last, since every page is tried."""
    text, lower = layout.texts[row], layout.lower[row]
    if len(text) < 3:
        return 0
    size, bold, capitals = math.log2(height / layout.line_height), _is_bold(layout.lines[row][0].font), text.isupper()
    centred = abs(left + right - 1) < 0.07 and right - left < 0.7
    if not (size > 0.15 or bold or capitals or centred or len(text) < 45):
        return 0
    score = 0.4 + 2 * min(size, 1) + 0.6 * bold + 0.4 * capitals + 0.5 * centred - 1.5 * top
    score -= 0.8 * (":" in text) + 0.8 * text.endswith((".", ",")) + 1.0 * text[0].islower()
    if score + NAMES_A_KIND < FAIR:
        return 0
    if KIND.search(lower) or lexicon.ANNEX.match(lower):
        score += NAMES_A_KIND
    elif score >= FAIR and SENDER.search(lower):
        score -= 1
    return score - 1.5 * _is_prose(layout, row) if score >= FAIR and _may_be_title(layout, row) else 0


@lru_cache(256)
def _is_bold(font: str) -> bool:
    return bool(BOLD.search(font))


def _is_prose(layout: Layout, row: int) -> bool:
    """Whether a row is long, in small letters, and runs on in the next one."""
    page = layout.page
    length = layout.width[row] * page.width / (layout.height[row] * page.height)
    if length < LONG_ROW or layout.texts[row].isupper() or layout.height[row] > 1.4 * layout.line_height:
        return False
    return bool(row + 1 < layout.count and layout.top[row + 1] - layout.bottom[row] < 0.7 * layout.height[row])


def _may_be_title(layout: Layout, row: int) -> bool:
    lower = layout.lower[row]
    if not WORD.search(lower) or 0 < mean_confidence(layout.lines[row]) < 0.6:
        return False
    if lexicon.CONTACT.search(lower) or lexicon.SALUTATION.match(lower) or lexicon.FIELD.match(lower):
        return False
    rest = lexicon.NAMED_NUMBER.sub("", without_dates(lower))
    return not NO_TITLE.match(lower) and sum(map(str.isalpha, rest)) > 0.4 * len(lower)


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
