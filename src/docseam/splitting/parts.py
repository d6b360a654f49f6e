"""Write the documents of a bundle as PDFs of their own."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from docseam.pages.opening import Input

PART_NAME = re.compile(r"\d{3,}_[\w-]+\.pdf")


class Part(NamedTuple):
    first_page: int
    last_page: int
    name: str


def part_name(number: int, count: int, type_name: str) -> str:
    """A file name that sorts in page order and is safe on every system, whatever the type is called."""
    words = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", type_name))
    short = words.strip("_-").encode()[:80].decode(errors="ignore").rstrip("_-")
    return f"{number:0{max(3, len(str(count)))}}_{short or 'document'}.pdf"


def write_parts(source: Input, parts: Sequence[Part], folder: Path) -> list[str]:
    import pikepdf

    with pikepdf.open(source.pdf, password=source.password or "") as pdf:
        for part in parts:
            with pikepdf.new() as out:
                out.pages.extend(pdf.pages[part.first_page - 1 : part.last_page])
                out.save(folder / part.name, deterministic_id=True)
    return []
