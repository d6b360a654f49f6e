"""Finds the date that a page gives as its own."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from docseam.pages import lexicon
from docseam.pages.layout import Layout

# English, Dutch, German, French, Spanish, Italian, Portuguese, Polish and Russian.
_NAMES = (
    "january januari januar jänner janvier enero gennaio janeiro stycznia января jan janv ene",
    "february februari februar février fevrier febrero febbraio fevereiro lutego февраля feb febr févr fevr fév",
    "march maart märz maerz marz mars marzo março marca марта mar mrt mär mrz",
    "april avril abril aprile kwietnia апреля apr avr abr",
    "may mei mai mayo maggio maio maja мая",
    "june juni juin junio giugno junho czerwca июня jun",
    "july juli juillet julio luglio julho lipca июля jul juil",
    "august augustus août aout agosto sierpnia августа aug ago",
    "september septembre septiembre setiembre settembre setembro września сентября sep sept",
    "october oktober octobre octubre ottobre outubro października октября oct okt",
    "november novembre noviembre novembro listopada ноября nov",
    "december dezember décembre decembre diciembre dicembre dezembro grudnia декабря dec dez déc dic",
)
MONTHS = {name: number for number, names in enumerate(_NAMES, 1) for name in names.split()}
_WORD, _YEAR, _DAY = r"[^\W\d_]{3,12}", r"(?:19|20)\d\d", r"(?P<day>\d\d?|[123]o(?=th))(?:st|nd|rd|th|er|e|º|°)?"
SPELLINGS = tuple(
    re.compile(rf"(?<![\d/])(?<!\d[.-]){spelling}(?![\d/]|[.-]\d)")
    for spelling in (
        rf"{_DAY}[ ./-]{{0,2}}(?:(?:day )?of |de )?(?P<name>{_WORD})[ .,/-]{{0,3}}(?:del? )?(?P<year>{_YEAR})",
        rf"\b(?P<name>{_WORD})[ ./-]{{0,2}}{_DAY}(?: ?[,.] ?|[ /-])(?P<year>{_YEAR})",
        rf"(?P<day>\d\d?)(?P<gap>[ /-]?)(?P<name>{_WORD})(?P=gap)'?(?P<year>\d\d)\b(?!:)",
        rf"(?P<year>{_YEAR})(?:[./-]| ?年 ?)(?P<month>\d\d?)(?:[./-]| ?月 ?)(?P<day>\d\d?)",
        rf"(?P<first>\d\d?) ?(?P<gap>[./-]) ?(?P<second>\d\d?) ?(?P=gap) ?(?P<year>{_YEAR}|(?<!\.\d\.)\d\d)",
    )
)
ANY_YEAR = re.compile(r"\d(?:[09]\d\d|[./-] ?\d\d? ?[./-] ?\d\d|[ /-]?[a-z]{3}[ /-]?'?\d\d)")
# What precedes a date, and says that it is the document's own or that it is not.
OWN = re.compile(
    r"(?:\bdated?|datum|\bdata|fecha|\bsent|verzonden|gesendet|envoyé|enviado|issued?|filed|decided"
    r"|generated|дата|日期)\b\W*"
    r"(?:(?:of issue|issued|prepared|on|as of|le|el|am|op)\b\W*)?"
    r"(?:[^\W\d]{2,9}(?:day|dag|tag|di)\W*|[a-z]{2,3}[,.] )?$"
)
ENACTED = re.compile(
    r"\b(?:as of|dated|made|entered into|effective|held|met|meeting|adopted"
    r"|vergadering|gehouden|sitzung|séance|sesión)\b"
    r"[^.;]{0,40}$"
)
OTHER = re.compile(
    r"(?:\bdue|birth|\bborn|\bdob|expir|\bexp\b|\bomb\b|\brev\b|revis|\bvalid|until|through|\bthru|\bsince|period"
    r"|deadline|\bstart|\bend(?:ing)?\b|deliver|\bship|\border date|\bflight|argued|\bprint|before|\bby\b"
    r"|\bnext|previous|\byour|beginning|commenc|\b(?:from|al|au) $|\beff\b"
    r"|gebo|verval|uiterlijk|\btot\b|\bt/m|vanaf|sinds|ingang|\blever|\buw\b|fällig|geburt|\bbis\b|liefer|leistung|\bihr"
    r"|naissance|échéance|jusqu|livraison|\bvotre|nacimiento|vencimiento|\bhasta)[^\d]{0,22}$"
)
REACH = 36  # characters before a date within which such a word starts
TIME = re.compile(r"\W{1,3}\d\d?:\d\d")  # a till or a program prints one after the date, wherever that is
RANGE = re.compile(r"\d ?(?:-|–|to|t/m|tot|bis|au|al|through|thru) ?$")
AMERICAN = re.compile(r"\$|, [a-z]{2}\.? \d{5}\b|\(\d{3}\) ?\d{3}-\d{4}|\b\d{3}-\d{3}-\d{4}")
NOT_AMERICAN = re.compile(r"[€£ñ]|\b(?:het|een|und|der|les|des|los|las|del|fecha|datum|gst|vat|abn)\b")
GOOD = 1.0  # the score that a date needs


class Mention(NamedTuple):
    row: int
    found: re.Match[str]


def date_of(layout: Layout) -> str | None:
    """Return the page's date as in 2024-03-31, or None if it has none that is likely to be the document's own."""
    mentions = list(_mentions(layout))
    scores = [_score(layout, mention) for mention in mentions]
    for score, mention in sorted(zip(scores, mentions, strict=True), key=lambda scored: -scored[0]):
        if score >= GOOD:
            with suppress(ValueError):  # there is no such day
                return _as_date(mention.found.groupdict(), layout, mentions).isoformat()
    return None


def without_dates(text: str) -> str:
    """Return lower-case text less its dates."""
    for found in _dates_in(text) if ANY_YEAR.search(text) else ():
        text = text.replace(found[0], "")
    return text


def _dates_in(text: str) -> Iterator[re.Match[str]]:
    for spelling in SPELLINGS:
        yield from (found for found in spelling.finditer(text) if found.groupdict().get("name", "may") in MONTHS)


def _mentions(layout: Layout) -> Iterator[Mention]:
    for row, text in enumerate(layout.lower):
        # A date deep in running text is seldom the document's.
        if (row < 14 or len(text) < 60) and ANY_YEAR.search(text):
            yield from (Mention(row, found) for found in _dates_in(text))


def _score(layout: Layout, mention: Mention) -> float:
    row, found = mention
    before, after = found.string[: found.start()], found.string[found.end() :]
    rest = sum(map(str.isalpha, before + after))
    label = before if rest > 2 else f"{layout.label_of(row)} {before}"
    top = float(layout.top[row])
    if (
        OTHER.search(label, max(0, len(label) - REACH))
        or RANGE.search(before)
        or re.match(r" ?(?:-|–|to|t/m|bis|through) ?(?:\d+[/.-]|[a-z]+ \d)", after)
    ):
        return 0
    if OWN.search(label) and len(before) < (20 if "dated" in before else 45):
        return 4 - 2 * top
    if lexicon.ITEM.match(before) and rest > 10:  # an item of an agenda speaks of other days
        return 0
    if rest < 28:  # as in a dateline or under a title
        return (3 if rest < 18 else 2.5) - 3 * top + bool(TIME.match(after)) * top
    return 2 - 2 * top if ENACTED.search(f"{layout.lower[row - 1] if row else ''} {before}") else 1.2 - 2 * top


def _as_date(parts: dict[str, str], layout: Layout, mentions: list[Mention]) -> datetime.date:
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < 50 else 1900
    if "first" not in parts:
        day = int(parts["day"].replace("o", "0"))  # as OCR reads "10TH"
        return datetime.date(year, MONTHS.get(parts.get("name", "")) or int(parts["month"]), day)
    day, month = int(parts["first"]), int(parts["second"])
    if month > 12 or (day <= 12 and parts["gap"] != "." and _month_comes_first(layout, mentions)):
        day, month = month, day
    return datetime.date(year, month, day)


def _month_comes_first(layout: Layout, mentions: list[Mention]) -> bool:
    """Another date on the page may settle it. Otherwise the language, the addresses or the paper must."""
    for parts in (mention.found.groupdict() for mention in mentions):
        if "first" in parts and (int(parts["first"]) > 12) != (int(parts["second"]) > 12):
            return int(parts["second"]) > 12
    text, page = "\n".join(layout.lower), layout.page
    letter_paper = abs(max(page.width, page.height) / min(page.width, page.height) - 11 / 8.5) < 0.04
    return len(AMERICAN.findall(text)) + 2 * letter_paper > 2 * len(NOT_AMERICAN.findall(text))
