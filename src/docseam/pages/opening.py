"""Turn a user's file into a PDF that is safe to read, or refuse it with the cause and the remedy."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pymupdf

from docseam.errors import InputRefused, Locked, TryAgain
from docseam.pages.containers import IMAGE, JOINED, container_kind, has_trailing_file, is_joined
from docseam.pages.damage import CUT_SHORT, RESAVE, is_cut, is_suspect, mend
from docseam.pages.limits import check_bytes, check_pages

SUFFIXES = frozenset({".pdf", ".tif", ".tiff", ".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".webp"})
PAGE_ERRORS = (pymupdf.mupdf.FzErrorBase, ArithmeticError, LookupError, ValueError)

_KINDS = "a PDF, TIFF, JPEG, PNG, HEIC or WebP file"
_PASSWORD = "give it with --password-file FILE or in the DOCSEAM_PASSWORD variable"
_MUPDF_ERRORS = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)


@dataclass(frozen=True)
class Input:
    """An accepted file. `pdf` is `path` itself, or a PDF in the scratch folder for an image or a repair."""

    path: Path
    pdf: Path
    pages: int
    password: str | None = field(default=None, repr=False)
    warnings: tuple[str, ...] = ()

    def open(self) -> pymupdf.Document:
        """Return the PDF, unlocked."""
        document = _open_quietly(self.pdf)
        if self.password is not None:
            document.authenticate(self.password)
        return document


def prepare(path: Path, scratch: Path, password: str | None = None) -> Input:
    """Return the file as an Input, judged by its content. Keep `scratch` while the Input is in use."""
    head = _head(path)
    if IMAGE.match(head):
        if has_trailing_file(path, head):
            raise InputRefused(JOINED)
        from docseam.pages.images import write_pdf

        with _scratch_file(scratch) as pdf:
            return Input(path, pdf, write_pdf(path, pdf))
    if kind := container_kind(head):
        raise InputRefused(f"is not a PDF but {kind}")
    if b"%PDF-" not in head:
        raise InputRefused(_not_a_pdf(head))
    try:
        return _prepare_pdf(path, head, scratch, password)
    except _MUPDF_ERRORS as error:
        if is_joined(path, damaged=True):
            raise InputRefused(JOINED) from error
        raise InputRefused(CUT_SHORT if is_cut(path, head) else f"is too damaged to read: {RESAVE}") from error


@contextmanager
def on_page(number: int) -> Iterator[None]:
    """Turn a failure on a page, counted from 0, into a refusal of its file."""
    try:
        yield
    except PAGE_ERRORS as error:
        raise InputRefused(f"page {number + 1} cannot be read ({error}): save or scan it again") from None


def _prepare_pdf(path: Path, head: bytes, scratch: Path, password: str | None) -> Input:
    pdf = path
    if re.search("[\ud800-\udfff]", str(path)):  # the PDF libraries cannot open a name that is not UTF-8
        with _scratch_file(scratch) as pdf:
            shutil.copyfile(path, pdf)
    with _open_quietly(pdf) as document:
        if not document.is_pdf:
            raise InputRefused(_not_a_pdf(head))
        cut = is_cut(path, head)
        if is_joined(path, damaged=cut or document.is_repaired) or (cut and has_trailing_file(path, head)):
            raise InputRefused(JOINED)
        password = _unlock(document, password)
        _refuse_stand_ins(document)
        if not cut:
            check_pages(document.page_count)
        if not (cut or is_suspect(document)):
            return Input(path, pdf, document.page_count, password)
        warning = mend(document, path, cut)
        # Each library repairs in its own way. With one repaired copy, parts hold the pages that were read.
        with _scratch_file(scratch) as pdf:
            document.save(pdf, encryption=pymupdf.mupdf.PDF_ENCRYPT_KEEP, no_new_id=True)
    with Input(path, pdf, 0, password).open() as repaired:
        check_pages(repaired.page_count)
        return Input(path, pdf, repaired.page_count, password, (warning,))


def _open_quietly(pdf: Path) -> pymupdf.Document:
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.mupdf_display_warnings(False)
    pymupdf.TOOLS.reset_mupdf_warnings()  # PyMuPDF would keep every message of a long batch
    return pymupdf.open(pdf, filetype="pdf")


def _head(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputRefused(f"is not a regular file: name {_KINDS}")
        if not status.st_size:
            raise InputRefused("is an empty file: download, copy or scan it again")
        check_bytes(status.st_size)
        with path.open("rb") as file:
            return file.read(65536)  # mail and web servers put their own lines before the header
    except FileNotFoundError as error:
        raise InputRefused("does not exist: check the name and the folder") from error
    except OSError as error:
        raise TryAgain(f"cannot be read ({error.strerror}): check its permissions and disk") from error


def _not_a_pdf(head: bytes) -> str:
    if b"<html" in head.lower() or b"<!doctype html" in head.lower():
        return "is not a PDF but a web page, perhaps a login or error page: download the document again"
    return f"is not {_KINDS}: convert it to one of those, or download it again"


def _unlock(document: pymupdf.Document, password: str | None) -> str | None:
    """The password, if the file needs one."""
    if not document.needs_pass:
        return None
    if not password:
        raise Locked(f"needs a password: {_PASSWORD}")
    if not document.authenticate(password):
        raise Locked(f"needs a password, and the one given is wrong: {_PASSWORD}")
    return password


def _refuse_stand_ins(document: pymupdf.Document) -> None:
    """These open without complaint, but their pages are only a notice that stands in for the content."""

    def catalog(key: str) -> str:
        return document.xref_get_key(document.pdf_catalog(), key)[1]

    if catalog("Collection") != "null" and catalog("Names/EmbeddedFiles") != "null":
        raise InputRefused(
            "is a portfolio, whose documents are attachments and not pages: "
            "extract them in a PDF viewer and give those files"
        )
    if catalog("AcroForm/XFA") != "null" and (
        catalog("NeedsRendering") == "true"
        or (document.page_count == 1 and document[0].get_text().lstrip().startswith("Please wait"))
    ):
        raise InputRefused(
            "is a dynamic XFA form, whose pages exist only inside Adobe Reader: "
            "open it there, print it to PDF and give that file"
        )


@contextmanager
def _scratch_file(scratch: Path) -> Iterator[Path]:
    """A new private file, which is removed if writing it fails."""
    try:
        scratch.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(".pdf", dir=scratch)
        os.close(handle)
        try:
            yield Path(name)
        except BaseException:
            Path(name).unlink(missing_ok=True)
            raise
    except (OSError, pymupdf.mupdf.FzErrorSystem) as error:
        raise TryAgain(
            f"needs a working copy, which could not be written to {scratch} ({error}): free some space there"
        ) from error
