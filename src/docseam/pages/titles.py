"""Finds what a page gives as its title, or a letter or e-mail as its subject."""

import math
import re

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
    r"|arrêté|décision|devis|rapport|relevé|acta|acuerdo|certificado|oficio|recibo|fattura|fatura)\b"
)
SENDER = re.compile(
    r"\b(?:inc|llc|llp|ltd|corp|corporation|company|co\.|gmbh|b\.?v|n\.?v|s\.a|sarl|sdn|bhd|department|ministry|ministerie"
    r"|university|county|township|gemeente|(?:city|town|state|village|office) of|united states)\b"
)
NO_TITLE = re.compile(r"\W*(?:draft|confidential|copy|original|sample|concept|vertrouwelijk|kopie|entwurf)\W*$")
BOLD = re.compile(r"(?i)bold|black|heavy|demi")
WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\u9fff]{2}")
MOST_ROWS, LONGEST = 24, 120  # rows that are tried, and characters in a title
GOOD = 1.5  # the score that a title needs


def title_of(layout: Layout) -> str | None:
    """Return the page's title, or None if nothing on it stands out as one."""
    text = " ".join(layout.texts[row] for row in title_rows(layout))
    if labelled := SUBJECT.match(text.lower()):
        text = text[labelled.end() :]
    if len(text) > LONGEST:
        text = text[:LONGEST].rsplit(" ", 1)[0]
    return "".join(filter(str.isprintable, text)).strip(" ,:;-–_*") or None


def title_rows(layout: Layout) -> list[int]:
    """Return the rows that hold the title."""
    rows = [row for row in range(min(layout.count, MOST_ROWS)) if layout.top[row] < 0.5 or layout.count < 16]
    for row in rows:
        if (labelled := SUBJECT.match(layout.lower[row])) and layout.texts[row][0].isupper():
            value = row if labelled.end() < len(layout.lower[row]) else layout.value_of(row)
            if value is not None and WORD.search(layout.lower[value]):
                return [value]
    scores = [_score(layout, row) for row in rows]
    if not rows or max(scores) < GOOD:
        return []
    block = [rows[scores.index(max(scores))]]
    while len(block) < 3 and _goes_on(layout, block[-1], block[-1] + 1):
        block.append(block[-1] + 1)
    while len(block) < 3 and _goes_on(layout, block[0], block[0] - 1):
        block.insert(0, block[0] - 1)
    return block


def _score(layout: Layout, row: int) -> float:
    text, lower = layout.texts[row], layout.lower[row]
    size = math.log2(layout.height[row] / layout.line_height)
    bold, capitals = bool(BOLD.search(layout.lines[row][0].font)), text.isupper()
    centred = abs(layout.left[row] + layout.right[row] - 1) < 0.07 and layout.width[row] < 0.7
    if not (size > 0.15 or bold or capitals or centred or len(text) < 45) or not _may_be_title(layout, row):
        return 0
    score = 2 * min(size, 1) + 0.6 * bold + 0.4 * capitals + 0.5 * centred - 1.5 * float(layout.top[row])
    score += 1.6 * bool(KIND.search(lower)) + 1.6 * bool(lexicon.ANNEX.match(lower)) - 1.0 * bool(SENDER.search(lower))
    return score + 0.4 - 0.8 * (":" in text) - 0.8 * text.endswith((".", ",")) - 1.0 * text[0].islower()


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
        or BOLD.search(layout.lines[row][0].font)
    )
    return bool(alike and aligned and same_case and set_off and _may_be_title(layout, other))
