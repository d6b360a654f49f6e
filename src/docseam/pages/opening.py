"""Turn a user's file into a PDF that is safe to read, or refuse it with the cause and the remedy."""

import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pymupdf

from docseam.errors import InputRefused

SUFFIXES = frozenset({".pdf", ".tif", ".tiff", ".jpg", ".jpeg", ".png"})


@dataclass(frozen=True)
class Input:
    path: Path
    pdf: Path
    pages: int
    password: str | None = field(default=None, repr=False)
    warnings: tuple[str, ...] = ()

    def open(self) -> pymupdf.Document:
        pymupdf.TOOLS.mupdf_display_errors(False)
        document = pymupdf.open(self.pdf, filetype="pdf")
        if self.password is not None:
            document.authenticate(self.password)
        return document


def prepare(path: Path, scratch: Path, password: str | None = None) -> Input:
    pdf = path
    try:
        with path.open("rb") as file:
            head = file.read(8)
        if head.startswith((b"II", b"MM", b"\xff\xd8", b"\x89PNG")):
            import img2pdf

            handle, name = tempfile.mkstemp(".pdf", dir=scratch)
            with os.fdopen(handle, "wb") as out:
                img2pdf.convert(path, outputstream=out)
            pdf = Path(name)
        document = Input(path, pdf, 0).open()
    except Exception as error:
        raise InputRefused("cannot be read") from error
    with document:
        if not document.needs_pass:
            password = None
        elif not document.authenticate(password or ""):
            raise InputRefused("needs a password")
        return Input(path, pdf, document.page_count, password)
