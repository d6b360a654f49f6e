"""Names parts. Text from a page or a type's name never becomes more than one safe name."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from itertools import count
from string import Formatter
from typing import NamedTuple

from docseam.errors import UsageError

MANIFEST, REPLACED = "_manifest", "_replaced"  # docseam's own, in the output folder
FIELD_BYTES, NAME_BYTES = 80, 200  # most disks allow 255, and a name may still get a number and a suffix
_LENGTH = r"(\.\d{1,3})?"
# For each field, what may follow its colon.
_FORMATS = {
    "source": _LENGTH,
    "number": r"(0[1-9])?",
    "type": _LENGTH,
    "title": _LENGTH,
    "date": r"(%[Yymd]|[-_./ ])*",
    "pages": "",
}
_BARRED = re.compile(r'[\x00-\x1f\\:*?"<>|]')
_RESERVED = re.compile(rf"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?|{MANIFEST}|{REPLACED}")


class Fields(NamedTuple):
    """What a part can be named by."""

    source: str  # the input's name without its extension, after the folders that it lies in
    number: int
    parts: int  # how many the input has
    type: str
    title: str | None
    date: str | None
    first_page: int
    last_page: int


def safe_name(text: str, most_bytes: int = FIELD_BYTES) -> str:
    """Return the text as a file name that every system takes. It is empty if the text has no letter or digit."""
    words = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", text))
    return shortened(words.strip("_-"), most_bytes).rstrip("_-")


def shortened(name: str, most_bytes: int = NAME_BYTES) -> str:
    """Return the start of a name that takes at most so many bytes on disk."""
    name = name[:most_bytes]
    while len(name.encode(errors="surrogateescape")) > most_bytes:
        name = name[:-1]
    return name


def part_name(number: int, parts: int, label: str) -> str:
    """Return a part's default name, which sorts in page order."""
    return f"{_padded(number, parts)}_{safe_name(label) or 'document'}.pdf"


def check_template(template: str) -> None:
    """Raise UsageError unless the template gives a path inside the output folder."""
    try:
        pieces = list(Formatter().parse(template))
    except ValueError as error:
        raise UsageError(
            f"the name template {template!r} is not valid ({error}): write fields as in {{type}}"
        ) from None
    for literal, field, form, conversion in pieces:
        if barred := _BARRED.search(literal):
            raise UsageError(f"the name template holds {barred[0]!r}, which no file name may: use / for folders")
        if field is not None and field.strip().lower() not in _FORMATS:
            raise UsageError(f"the name template has no field {{{field}}}: choose from {', '.join(_FORMATS)}")
        if field and (conversion or not re.fullmatch(_FORMATS[field.strip().lower()], form or "")):
            examples = "{number:02}, {title:.40} or {date:%Y/%m}"
            raise UsageError(f"the name template cannot format {{{field}}} in that way: write it as in {examples}")
    if any(not step.strip(". ") for step in template.split("/")):
        raise UsageError(f"the name template {template!r} must give a file's path inside the output folder")


def templated(template: str, fields: Fields) -> str:
    """Return a part's path by a checked template, relative and with / between its folders."""
    path = "".join(
        literal + (_formatted(fields, field.strip().lower(), form or "") if field else "")
        for literal, field, form, _ in Formatter().parse(re.sub(r"(?i)\.pdf$", "", template))
    )
    steps = (shortened(step.lstrip(". ")).rstrip(". ") or "_" for step in path.split("/"))
    return "/".join(f"_{step}" if _RESERVED.fullmatch(step) else step for step in steps) + ".pdf"


def alternatives(name: str) -> Iterator[str]:
    """Yield a part's path, and then the same with ever higher numbers."""
    yield name
    yield from (f"{name.removesuffix('.pdf')}_{number}.pdf" for number in count(2))


def folded(name: str) -> str:
    """Return a key that is equal for names that some disks take for one: those that differ in case or accents' form."""
    return unicodedata.normalize("NFC", name).casefold()


def _padded(number: int, parts: int) -> str:
    return f"{number:0{max(3, len(str(parts)))}}"


def _formatted(fields: Fields, field: str, form: str) -> str:
    if field == "number":
        return format(fields.number, form) if form else _padded(fields.number, fields.parts)
    if field == "date":
        return format(date.fromisoformat(fields.date), form) if fields.date else "undated"
    if field == "pages":
        return "-".join(map(str, sorted({fields.first_page, fields.last_page})))
    if field == "source":
        return format(_BARRED.sub("_", fields.source), form)
    text = safe_name(fields.type) or "document" if field == "type" else safe_name(fields.title or "") or "untitled"
    return format(text, form)
