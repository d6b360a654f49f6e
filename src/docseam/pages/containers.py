"""Recognises files that hold other files. MuPDF would open one PDF inside them and pass over the rest."""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

JOINED = "is several files joined end to end: give them one by one, or merge them with a PDF tool"

_ARCHIVES = {
    "a ZIP archive or an office document: unpack it, or save it as PDF": rb"(?s:.*?)PK\x03\x04",
    "a tar archive: unpack it": rb"(?s:.{257})ustar",
    "an archive of other files: unpack it": (
        rb"7z\xbc\xaf|Rar!|\x1f\x8b|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|MSCF|!<arch>|07070[127]|\xc7\x71|(?s:.{32769})CD001"
    ),
    "an Outlook message or an office document: save its attachments, or save it as PDF": (
        rb"\xd0\xcf\x11\xe0|\x78\x9f\x3e\x22"
    ),
    "an e-mail: save its attachments": rb"(?is:(?:.*?\n)?content-type:\s*(?:multipart|message)/)",
}
_HEADER = re.compile(rb"%PDF-\d\.\d")
_INDEX = re.compile(rb"\s*(?:xref\s|\d+\s+\d+\s+obj)")
IMAGE = re.compile(rb"\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|RIFF....WEBP|....ftyp(?:he[iv][cxms]|m[is]f1)", re.S)
_CHUNK = 2**20


def container_kind(head: bytes) -> str | None:
    """Return what kind of container a file is and what to do with it, judged by what precedes any PDF header."""
    before = head.partition(b"%PDF-")[0]
    return next((kind for kind, signature in _ARCHIVES.items() if re.match(signature, before)), None)


def is_joined(path: Path, damaged: bool) -> bool:
    """Return whether a second PDF starts inside the file.

    An attachment has a header too, but the index that ends the file is not counted from there.
    """
    with path.open("rb") as file:
        starts = list(_later_headers(file))
        end = file.seek(0, 2)
        index = re.findall(rb"startxref\s+(\d{1,12})", _read(file, end - 2048, end))[-1:]
        for start in starts:
            if index and _INDEX.match(_read(file, start + int(index[0]), start + int(index[0]) + 32)):
                return True
            if damaged and not _read(file, start - 16, start).rstrip().endswith(b"stream"):
                before = _read(file, start - 1024, start)
                if before.rfind(b"%%EOF") > before.rfind(b"obj"):
                    return True
    return False


def has_trailing_file(path: Path, head: bytes) -> bool:
    """Return whether a picture follows the end of a PDF or of another picture, or a PDF follows a picture."""
    is_image = bool(IMAGE.match(head))
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if not is_image:
            end = data.rfind(b"%%EOF")
            return end > 0 and bool(IMAGE.match(data[end + len(b"%%EOF") : end + 64].lstrip()))
        if b"%%EOF" in data[-32:]:
            return True
        if head.startswith(b"\x89PNG"):
            return data.find(b"IEND\xaeB`\x82\x89PNG") > 0
        # A camera puts previews and depth maps after its photo, but not under a JFIF header.
        return head[6:10] == b"JFIF" and b"MPF\0" not in head and data.find(b"\xff\xd9" + head[:10]) > 0


def _later_headers(file: BinaryIO) -> Iterator[int]:
    """Yield the position of each PDF header that comes after the file's first object."""
    position = max(0, file.read(_CHUNK).find(b" obj"))
    while chunk := _read(file, position, position + _CHUNK + len("%PDF-1.")):
        yield from (position + found.start() for found in _HEADER.finditer(chunk))
        position += _CHUNK


def _read(file: BinaryIO, start: int, end: int) -> bytes:
    return file.read(end - file.seek(max(0, start)))
