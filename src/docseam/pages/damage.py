"""Tell a PDF that lost content from one that lost only its index.

MuPDF opens both without an error, and shows the missing pages of the first kind as blank.
"""

import mmap
import re
from itertools import islice
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from docseam.errors import InputRefused
from docseam.pages.limits import check_pages

RESAVE = "get a new copy, or open it in a PDF viewer and print it to PDF"
CUT_SHORT = "is truncated, and some of its content is missing: download, copy or scan it again"

_LINEARIZED_LENGTH = re.compile(rb"/Linearized\b[^>]*?/L\s+(\d+)")
_COMMANDS = re.compile(rb"[\0\t-~]+")
_REFERENCE = re.compile(r"\b(\d+) \d+ R\b")
_OBJECT = re.compile(rb"(?:\s|%[^\r\n]*+)*+\d+\s+\d+\s+obj")
_LITTLE_TEXT = 200  # characters: a stamp, where the missing picture was the page itself
# MuPDF draws what it can of a damaged page, and says only in its messages that it could not draw it all.
_LOSS = re.compile(
    r"read error|content stream is not a stream|syntax errors?; page may not be correct|too many syntax errors"
    r"|cannot (?:load|decode|draw|read) .{0,12}image|padding truncated image|jpeg error"
    r"|premature end|Corrupt JPEG data: (?!\d+ extraneous)|in .{0,12}faxd|jbig2dec error"
    r"|openjpeg error|Failed to .* JPX"
)


def lost_content(page: pymupdf.Page, text: str, messages: str) -> bool:
    """Return whether MuPDF failed to draw something of a page that gave this text and these messages."""
    # Redacting tools leave calls to pictures that they removed, on pages that are otherwise whole.
    if _LOSS.search(messages) or (len(text) < _LITTLE_TEXT and "cannot find XObject" in messages):
        return True
    return not text and _is_zeroed(page.read_contents())


def _is_zeroed(commands: bytes) -> bool:
    """MuPDF takes zeros for white space, and so has nothing to say of them."""
    return b"\0" in commands and not commands.strip(b"\0 \r\n")


def is_cut(path: Path, head: bytes) -> bool:
    """Return whether the file does not end as a PDF should. Its content may still be whole."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(0, size - 1024))
        tail = file.read().rstrip(b"\0\t\n\f\r ")
    # A linearized file also has an end mark near its start, and states how long it is.
    stated = _LINEARIZED_LENGTH.search(head, 0, 2048)
    return not tail.endswith(b"%%EOF") or bool(stated and int(stated[1]) > size + 2)


def is_suspect(document: pymupdf.Document) -> bool:
    """Return whether the index was wrong, or the page tree holds other pages than it counts."""
    return _count_leaves(_page_tree(document), set()) != document.page_count or document.is_repaired


def _count_leaves(node: mupdf.PdfObj, seen: set[int]) -> int:
    kids = mupdf.pdf_dict_gets(node, "Kids")
    if not mupdf.pdf_is_array(kids) or (number := mupdf.pdf_to_num(node)) in seen:
        return 1
    seen.add(number)
    return sum(_count_leaves(mupdf.pdf_array_get(kids, at), seen) for at in range(mupdf.pdf_array_len(kids)))


def mend(document: pymupdf.Document, path: Path, cut: bool) -> str:
    """Return the warning for a damaged document once it is put right, or refuse it if it lost content."""
    pages = _count_whole_pages(_page_tree(document), set(), set())
    if pages is None or pages < document.page_count or _lost_its_end(document, path, cut):
        raise InputRefused(CUT_SHORT if cut else f"is damaged, and pages or images are missing: {RESAVE}")
    check_pages(pages)
    fault = "does not end as a PDF should" if cut else "has a damaged index"
    return f"the file {fault} and was repaired; no page is missing"


def _page_tree(document: pymupdf.Document) -> mupdf.PdfObj:
    return mupdf.pdf_dict_getp(mupdf.pdf_trailer(mupdf.pdf_specifics(document.this)), "Root/Pages")


def _lost_its_end(document: pymupdf.Document, path: Path, cut: bool) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        last = data.rfind(b"endobj") + len(b"endobj")
        mark = data.rfind(b"%%EOF", last)
        after_objects = data[last : last + 2048].lstrip()
        after_end = data[mark : mark + 2048] if mark >= 0 else b""
        linearized = _LINEARIZED_LENGTH.search(data, 0, 2048) is not None
    # An object that never ends, in the body or in a later revision.
    if any(_OBJECT.match(rest) and b"/XRef" not in rest for rest in (after_objects, after_end)):
        return True
    if not cut:
        return False
    # The index follows the last object, except in a linearized file.
    indexed = not linearized and (mark >= 0 or after_objects.startswith((b"xref", b"startxref")))
    return _is_scrambled(document) or not (indexed or _has_every_object(document))


def _is_scrambled(document: pymupdf.Document) -> bool:
    """An encrypted file that lost its trailer opens as a plain one, with noise for drawing commands."""
    drawn = [page for page in islice(document.pages(), 5) if page.get_contents()]
    return bool(drawn) and not any(_COMMANDS.fullmatch(page.read_contents().strip()[:12]) for page in drawn)


def _has_every_object(document: pymupdf.Document) -> bool:
    pdf = mupdf.pdf_specifics(document.this)
    pending, seen = {document.pdf_catalog()}, set()
    while pending:
        seen.add(number := pending.pop())
        if not mupdf.pdf_object_exists(pdf, number):
            return False
        pending |= set(map(int, _REFERENCE.findall(document.xref_object(number, compressed=True)))) - seen
    return True


def _count_whole_pages(node: mupdf.PdfObj, above: set[int], checked: set[int]) -> int | None:
    """Count the pages below a node and correct its own count. None if a page or what it draws is missing."""
    number = mupdf.pdf_to_num(node)
    if not mupdf.pdf_is_dict(node) or number in above:
        return None
    kids = mupdf.pdf_dict_gets(node, "Kids")
    if not mupdf.pdf_is_array(kids):
        return 1 if _is_whole(node, checked) else None
    total = 0
    for index in range(mupdf.pdf_array_len(kids)):
        count = _count_whole_pages(mupdf.pdf_array_get(kids, index), above | {number}, checked)
        if count is None:
            return None
        total += count
    if total > mupdf.pdf_to_int(mupdf.pdf_dict_gets(node, "Count")):
        mupdf.pdf_dict_puts(node, "Count", mupdf.pdf_new_int(total))
    return total


def _is_whole(page: mupdf.PdfObj, checked: set[int]) -> bool:
    contents = mupdf.pdf_dict_gets(page, "Contents")
    resources = mupdf.pdf_dict_gets(page, "Resources")
    needed = [contents, resources]
    needed += [mupdf.pdf_array_get(contents, i) for i in range(mupdf.pdf_array_len(contents))]
    images = mupdf.pdf_dict_gets(resources, "XObject")
    # Pages that share one long table have its entries checked once.
    table = mupdf.pdf_to_num(images) or mupdf.pdf_to_num(resources)
    if not table or table not in checked:
        checked.add(table)
        needed += [images, *(mupdf.pdf_dict_get_val(images, i) for i in range(mupdf.pdf_dict_len(images)))]
    return not any(mupdf.pdf_is_indirect(item) and mupdf.pdf_is_null(item) for item in needed)
