"""Reads OCR benchmarks in the layouts of FUNSD, CORD and SROIE."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from docseam.errors import UsageError
from docseam.ocr.boxed import BoxedWord
from docseam.runtime.files import read_json

PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")


class LabelledPicture(NamedTuple):
    picture: Path
    words: list[BoxedWord]  # whole lines without a box, if the words' places are not known


def read_sheets(folder: Path) -> list[LabelledPicture]:
    """Return the labelled pictures that hold any text, by name."""
    layouts = [
        ("images", "annotations", "*.json"),
        ("image", "json", "*.json"),
        (".", ".", "*.csv"),
        (".", ".", "*.txt"),
    ]
    for pictures, labels, pattern in layouts:
        found = {path.stem: path for path in (folder / pictures).glob("*") if path.suffix.lower() in PICTURES}
        paths = sorted(path for path in (folder / labels).glob(pattern) if path.stem in found)
        if sheets := [LabelledPicture(found[path.stem], words) for path in paths if (words := _words(path))]:
            return sheets
    raise UsageError(
        f"{folder} holds no labelled pictures: it needs images/ and annotations/ (FUNSD), image/ and json/ (CORD), "
        "or NAME.jpg beside NAME.csv or NAME.txt (SROIE)"
    )


def _words(path: Path) -> list[BoxedWord]:
    try:
        if path.suffix == ".json":
            words = list(_boxed(read_json(path)))
        else:
            rows = path.read_text(encoding="utf-8-sig").splitlines()
            words = [BoxedWord(row.split(",", 8)[8].strip(), ()) for row in rows if row.strip()]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} is not a FUNSD, CORD or SROIE label file ({error!r})") from None
    return [word for word in words if word.text]


def _boxed(saved: dict[str, Any]) -> Iterator[BoxedWord]:
    for group in saved["form" if "form" in saved else "valid_line"]:
        for word in group["words"]:
            if "quad" in word:
                across, down = ([word["quad"][f"{axis}{corner}"] for corner in "1234"] for axis in "xy")
                left, top, right, bottom = min(across), min(down), max(across), max(down)
            else:
                left, top, right, bottom = word["box"]
            yield BoxedWord(word["text"].strip(), tuple(map(float, (left, top, right, bottom))))
