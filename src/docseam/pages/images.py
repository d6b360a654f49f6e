"""Turns an image into a PDF, a frame at a time. Only HEIC and lossy WebP, which PDF cannot hold, lose detail."""

import io
import struct
import warnings
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import img2pdf
import pillow_heif
import pymupdf
from PIL import ExifTags, Image

from docseam.errors import InputRefused, TryAgain
from docseam.pages.limits import MAX_IMAGE_PIXELS, check_pages, too_many_pixels
from docseam.pages.strips import joined_jpeg

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

_BROKEN = "is a truncated or damaged image, or of a rare kind: copy or scan it again, or save it as PDF"
_DECODING_ERRORS = (
    OSError,
    ValueError,
    TypeError,
    LookupError,
    SyntaxError,
    EOFError,
    RuntimeError,
    Warning,
    struct.error,
)
_HELD_BYTES = 32 * 2**20  # of finished pages, before they go to disk
_PHOTO_QUALITY = 92
_TAG = ExifTags.Base
# How each EXIF orientation places the unit square that a PDF image fills.
_PLACEMENT = {
    1: (1, 0, 0, 1, 0, 0),
    2: (-1, 0, 0, 1, 1, 0),
    3: (-1, 0, 0, -1, 1, 1),
    4: (1, 0, 0, -1, 0, 1),
    5: (0, -1, -1, 0, 1, 1),
    6: (0, -1, 1, 0, 0, 1),
    7: (0, 1, 1, 0, 0, 0),
    8: (0, 1, -1, 0, 1, 0),
}


def write_pdf(path: Path, pdf: Path) -> int:
    """Return how many frames the image has, once they are written as the pages of a PDF."""
    document, held, pages = pymupdf.open(), 0, 0
    try:
        for single, (width, height), orientation in _pages(path):
            with pymupdf.open(stream=single) as sheet:
                page = sheet[0]
                page.set_mediabox(pymupdf.Rect(0, 0, width, height))
                place = " ".join(map(str, _PLACEMENT[orientation]))
                drawing = f"{width:.3f} 0 0 {height:.3f} 0 0 cm {place} cm /{page.get_images()[0][7]} Do"
                sheet.update_stream(page.get_contents()[0], f"q {drawing} Q".encode())
                document.insert_pdf(sheet, links=False, annots=False, widgets=False)
            held, pages = held + len(single), pages + 1
            if held > _HELD_BYTES:
                _save(document, pdf)
                document.close()
                document, held = pymupdf.open(pdf), 0
        if held:
            _save(document, pdf)
    finally:
        document.close()
    return pages


def _save(document: pymupdf.Document, pdf: Path) -> None:
    keep = pymupdf.mupdf.PDF_ENCRYPT_KEEP
    document.save(str(pdf), incremental=bool(document.name), encryption=keep, no_new_id=True)


def _pages(path: Path) -> Iterator[tuple[bytes, tuple[float, float], int]]:
    """Each frame as a one-page PDF, with the size that it should have and the orientation still to apply."""
    try:
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore")
            with Image.open(file, formats=("TIFF", "JPEG", "PNG", "WEBP", "HEIF")) as image:
                for frame in _frames(image, path.stat().st_size):
                    image.seek(frame)
                    _check_pixels(image)  # each of a HEIC's pictures has its own size
                    yield _page(image, path)
    except Image.DecompressionBombError as error:
        raise too_many_pixels() from error
    except MemoryError as error:
        raise TryAgain("is an image too large for the free memory: use a lower resolution") from error
    except _DECODING_ERRORS as error:
        raise InputRefused(_BROKEN) from error


def _frames(image: Any, size: int) -> list[int]:
    """The frames that are pages. Every header is checked before a frame is decoded, to refuse quickly."""
    if image.format != "TIFF":
        total = 1 if image.format in ("JPEG", "MPO") else image.n_frames  # a JPEG's others are previews or depth maps
        check_pages(total)
        return list(range(total))
    frames: list[int] = []
    with warnings.catch_warnings():
        # Pillow only warns of a frame's header that is cut off, and takes it for the last.
        warnings.filterwarnings("error", "Corrupt EXIF|Truncated File")
        image.fp.seek(image.tag_v2.offset)
        image.tag_v2.load(image.fp)  # the first one again, now that warnings count
        for frame in count():
            try:
                image.seek(frame)
            except EOFError:
                break
            tags = image.tag_v2
            starts = tags.get(_TAG.StripOffsets) or tags.get(_TAG.TileOffsets, ())
            lengths = tags.get(_TAG.StripByteCounts) or tags.get(_TAG.TileByteCounts, ())
            if any(start + length > size for start, length in zip(starts, lengths, strict=False)):
                raise InputRefused(_BROKEN)
            if not (frames and tags.get(_TAG.NewSubfileType, 0) & 0b101):  # a preview or a mask
                _check_pixels(image)
                frames.append(frame)
                check_pages(len(frames))
    return frames


def _check_pixels(image: Image.Image) -> None:
    if image.width * image.height > MAX_IMAGE_PIXELS:
        raise too_many_pixels()


def _page(image: Any, path: Path) -> tuple[bytes, tuple[float, float], int]:
    stated = image.getexif().get(_TAG.Orientation)
    orientation = stated if stated in _PLACEMENT else 1
    pixels, dpi = image.size, _stated_dpi(image)
    if orientation >= 5:
        dpi = dpi[::-1]
        pixels = pixels if image.format == "TIFF" else pixels[::-1]
    if image.format in ("JPEG", "MPO"):
        data = _whole_jpeg(path.read_bytes())
    elif image.format == "PNG":
        image.load()
        data = _encoded(image) if image.has_transparency_data or image.is_animated else path.read_bytes()
    elif image.format != "TIFF":
        data = _encoded(image, photo=image.format == "HEIF" or b"VP8L" not in path.read_bytes())
    elif jpeg := joined_jpeg(image):
        data = _whole_jpeg(jpeg)
    else:
        data, orientation = _encoded(image), 1  # Pillow turns these frames itself
    single = img2pdf.convert(
        data,
        engine=img2pdf.Engine.internal,
        rotation=img2pdf.Rotation.none,
        layout_fun=lambda *_: (72, 72, 72, 72),
        first_frame_only=True,
    )
    return single, _page_size(pixels, dpi), orientation


def _whole_jpeg(data: bytes) -> bytes:
    with Image.open(io.BytesIO(data)) as image:
        image.draft(None, (1, 1))
        image.load()  # at an eighth of the size, only to prove that the data is whole
    return data


def _stated_dpi(image: Image.Image) -> tuple[float, float]:
    """(1, 1) if there is none that makes sense. Without a unit it still gives the shape of a pixel."""
    across, down = map(float, image.info.get("dpi") or image.info.get("resolution") or (1, 1))
    return (across, down) if across > 0 and down > 0 and 0.2 < across / down < 5 else (1, 1)


def _page_size(pixels: tuple[int, int], dpi: tuple[float, float]) -> tuple[float, float]:
    """In points. Cameras and editors state 72 or 96 dpi whatever the subject, so doubt a poster at those."""
    width, height = pixels[0] / dpi[0], pixels[1] / dpi[1]
    short, long = sorted((width, height))
    if min(dpi) < 50 or not 1 <= long <= (17 if max(dpi) < 100 else 200):
        # As wide as office paper, unless that would make a pixel larger than a point.
        scale = min(8.5 / short, max(dpi) / 72, 200 / long)
        width, height = width * scale, height * scale
    return max(3, round(width * 72, 3)), max(3, round(height * 72, 3))


def _encoded(image: Any, photo: bool = False) -> bytes:
    """A decoded frame, as it looks on white paper, in a form that img2pdf embeds: lossless, unless it is a photo."""
    if image.mode == "F" or image.mode.startswith("I"):
        image = _deep_grey(image)
    elif image.has_transparency_data:
        paper = Image.new("L" if image.mode in ("1", "L", "LA") else "RGB", image.size, "white")
        image = image.convert("RGBA")
        paper.paste(image, mask=image)
        image = paper
    elif image.mode not in ("1", "L", "P", "RGB", "CMYK"):
        image = image.convert("RGB")
        image.info.clear()
    file = io.BytesIO()
    if image.mode == "1":
        plain = Image.frombytes("1", image.size, image.tobytes())  # without the tags of the source
        plain.save(file, "TIFF", compression="group4", strip_size=2**31 - 1)
    elif image.mode == "CMYK":
        image.copy().save(file, "TIFF")
    elif photo:
        image.save(file, "JPEG", quality=_PHOTO_QUALITY, icc_profile=image.info.get("icc_profile"))
    else:
        image.save(file, "PNG", compress_level=3)
    return file.getvalue()


def _deep_grey(image: Any) -> Image.Image:
    import numpy as np

    tags = getattr(image, "tag_v2", {})
    values = np.array(image)
    if not image.mode.startswith("I;16"):  # 32-bit samples have no agreed white
        values = np.nan_to_num(values.astype(np.float32)).clip(0)
        values *= 65535 / max(float(values.max()), 1e-9)
    elif tags.get(_TAG.BitsPerSample) == (12,):
        values <<= 4
    values = values.astype(np.uint16)
    if tags.get(_TAG.PhotometricInterpretation) == 0:  # Pillow inverts only 8 bits and fewer
        values = 65535 - values
    if "transparency" in image.info:
        values[values == image.info["transparency"]] = 65535
    return Image.fromarray(values)
