"""Joins the strips of a JPEG-compressed TIFF frame into one JPEG, without decoding them.

Each strip is coded afresh, just as the data after a restart marker is (ITU-T T.81, annex E.1.4).
"""

import math
import struct
from typing import Any

from PIL import ExifTags

_TAG = ExifTags.Base
_NEW_JPEG = 7
_GREY, _RGB, _YCBCR = 1, 2, 6
_START, _END = b"\xff\xd8", b"\xff\xd9"
_BASELINE, _SCAN, _RESTARTS, _ADOBE = 0xC0, 0xDA, 0xDD, 0xEE
_TABLES = (0xC4, 0xDB)


def joined_jpeg(image: Any) -> bytes | None:
    """Return the current frame as a JPEG file, or None if it is not stored in strips that can be joined."""
    tags = image.tag_v2
    colours = tags.get(_TAG.PhotometricInterpretation)
    plain = image.mode in ("L", "RGB") and colours in (_GREY, _RGB, _YCBCR) and _TAG.StripOffsets in tags
    if tags.get(_TAG.Compression) != _NEW_JPEG or not plain or tags.get(_TAG.PlanarConfiguration, 1) != 1:
        return None
    strips = []
    for start, length in zip(tags[_TAG.StripOffsets], tags[_TAG.StripByteCounts], strict=True):
        image.fp.seek(start)
        strips.append(image.fp.read(length))
    # The TIFF says how colours are coded, and a JPEG must say so itself.
    opening = _START + _segment(_ADOBE, b"Adobe\0\x64\0\0\0\0" + bytes([colours == _YCBCR]))
    opening += tags.get(_TAG.JPEGTables, b"")[2:-2]
    if len(strips) == 1:
        return opening + strips[0][2:]
    rest = _as_one(strips, tags[_TAG.ImageLength], tags[_TAG.RowsPerStrip])
    return rest and opening + rest


def _as_one(strips: list[bytes], height: int, rows: int) -> bytes | None:
    headers, scans = zip(*(_parsed(strip, height) for strip in strips), strict=True)
    first = dict(headers[0])
    if _BASELINE not in first or _RESTARTS in first or any(header != headers[0] for header in headers):
        return None
    frame = first[_BASELINE]
    sampling = frame[7] if frame[5] > 1 else 0x11
    across, down = 8 * (sampling >> 4), 8 * (sampling & 15)
    blocks = math.ceil(int.from_bytes(frame[3:5]) / across) * (rows // down)
    if rows % down or blocks > 0xFFFF:
        return None
    *settings, scan = headers[0]
    segments = [*settings, (_RESTARTS, struct.pack(">H", blocks)), scan]
    data = b"".join(scan + bytes([0xFF, 0xD0 + number % 8]) for number, scan in enumerate(scans))
    return b"".join(_segment(*segment) for segment in segments) + data[:-2] + _END


def _parsed(strip: bytes, height: int) -> tuple[list[tuple[int, bytes]], bytes]:
    """Return a strip's header, as that of a picture of the whole height, and its coded data."""
    header, at, marker = [], len(_START), 0
    while marker != _SCAN:
        _, marker, length = struct.unpack_from(">BBH", strip, at)
        body, at = strip[at + 4 : at + 2 + length], at + 2 + length
        if marker == _BASELINE:
            body = body[:1] + struct.pack(">H", height) + body[3:]
        if marker in (_BASELINE, _SCAN, _RESTARTS, *_TABLES):
            header.append((marker, body))
    return header, strip[at : strip.rindex(_END)]


def _segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body
