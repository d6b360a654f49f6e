"""What a part says of itself: its settings, metadata and attachments, and the standards that it meets."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Stream
from pikepdf.models.metadata import encode_pdf_date

from docseam.pages.opening import Input
from docseam.parts.breaches import information_breaches, page_breaches
from docseam.parts.claims import PDFA, Claims, other_standard
from docseam.parts.copying import Copier, dictionaries, entry
from docseam.parts.invoices import XMP_NAMESPACES, file_name, invoice_pages, is_invoice
from docseam.parts.navigation import tree_items
from docseam.parts.xmp import XMP, Xmp

_SETTINGS = ("/Lang", "/PageLayout", "/ViewerPreferences", "/OutputIntents", "/URI", "/Version", "/Extensions")
_CREATED = f"{XMP}CreateDate"


class Properties:
    """Titles, authors and attachments may tell of any page, so only a part that spans the file gets them.

    Of the standards that the file claims, a part claims only PDF/A. The others rest on what no copy can vouch for,
    such as tags that make sense, and most files that claim PDF/UA do not meet it.
    """

    def __init__(self, source: Input, pdf: pikepdf.Pdf, warnings: set[str]) -> None:
        self._source, self._pdf, self._warnings = source, pdf, warnings
        self._info = pdf.trailer.get("/Info")
        self.claims = Claims.of(self._packet, self._info)
        for standard in self.claims.others:
            self._drop(standard, "docseam cannot check that a part meets it")

    def pdfa_of(self, pages: list[Any]) -> str:
        """Return the PDF/A level that these copied pages may claim, which is empty or the file's own."""
        if self.claims.pdfa and (breach := next(self._breaches(pages), None)):
            self._drop(f"PDF/A-{self.claims.pdfa}", breach)
            return ""
        return self.claims.pdfa

    def copy(self, copier: Copier, span: range, pdfa: str) -> None:
        """Give its properties to the part that spans these page numbers and meets this level of PDF/A."""
        out, whole = copier.out, len(span) == self._source.pages
        copier.take(out.Root, self._pdf.Root, _SETTINGS)
        if not pdfa.startswith("4"):  # PDF/A-4 has only XMP
            self._copy_information(copier, whole, pdfa)
        invoices = [] if whole else self._invoices_in(span)
        if whole and pdfa == self.claims.pdfa and not self.claims.others:
            copier.take(out.Root, self._pdf.Root, ["/Metadata"])
        elif (whole or pdfa or invoices) and (xmp := Xmp(self._packet)).names():
            own = ("",) if whole else (_CREATED, *(XMP_NAMESPACES if invoices else ()))
            xmp.keep(
                lambda name: bool(pdfa) if name.startswith(PDFA) else name.startswith(own) and not other_standard(name)
            )
            out.Root.Metadata = out.make_stream(xmp.packet(), Type=Name.Metadata, Subtype=Name.XML)
        if whole:
            copier.take(out.Root, self._pdf.Root, ["/AF"])
        else:
            self._copy_associations(copier, invoices)
        listed = [pair for pair in self._attachments if whole or pair[1] in invoices]
        if listed or pdfa == "4f":  # that level asks for the list, if only an empty one
            names = Array(copier.copy(item) for pair in listed for item in pair)
            out.Root.Names = Dictionary(EmbeddedFiles=Dictionary(Names=names))

    def _drop(self, standard: str, reason: str) -> None:
        self._warnings.add(f"the file's {standard} claim is dropped from a part, since {reason}")

    def _breaches(self, pages: list[Any]) -> Iterator[str]:
        pdfa = self.claims.pdfa
        if self._pdf.is_encrypted:
            yield "the file is encrypted"
        if pdfa.endswith("a") and "/StructTreeRoot" not in self._pdf.Root:
            yield "the file has no tags"
        if pdfa.startswith(("1", "2")) and self._invoices:
            yield "that level allows no attached XML"
        if pdfa.startswith("1"):
            yield from information_breaches(self._info, Xmp(self._packet))
        yield from page_breaches(pages, self._pdf.Root, pdfa)

    def _copy_information(self, copier: Copier, whole: bool, pdfa: str) -> None:
        if whole and isinstance(self._info, Dictionary):
            copier.fill(copier.out.docinfo, self._info, list(filter(other_standard, self._info.keys())))
        created = entry(self._info, "/CreationDate")
        if created is None and not pdfa.startswith("1"):  # PDF/A-1 lets the two dates differ in nothing
            created = self._created_by_xmp
        if created is not None:
            copier.out.docinfo.CreationDate = copier.copy(created)

    def _copy_associations(self, copier: Copier, invoices: list[Any]) -> None:
        """PDF/A-3 wants every embedded file listed, also one that came along with an annotation."""
        associated = dictionaries(self._pdf.Root.get("/AF"))
        own = [file for file in associated if file.objgen in copier.copies and file not in invoices] + invoices
        if own:
            copier.out.Root.AF = Array(map(copier.copy, own))
        names = sorted({file_name(file) for file in self._files if file not in self._invoices})
        if names:
            listed = ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
            self._warnings.add(f"attachments are in no part ({listed}): keep the original for them")

    def _invoices_in(self, span: range) -> list[Any]:
        own = [file for file, page in zip(self._invoices, self._invoice_pages, strict=True) if page in span]
        pages = f"pages {span[0]}-{span[-1]}" if len(span) > 1 else f"page {span[0]}"
        self._warnings.update(f"the e-invoice {file_name(file)!r} is embedded in the part of {pages}" for file in own)
        return own

    @cached_property
    def _attachments(self) -> list[tuple[Any, Any]]:
        return list(tree_items(entry(self._pdf.Root, "/Names", "/EmbeddedFiles"), "/Names"))

    @cached_property
    def _files(self) -> list[Any]:
        return [file for _, file in self._attachments] + dictionaries(self._pdf.Root.get("/AF"))

    @cached_property
    def _invoices(self) -> list[Any]:
        found = list(filter(is_invoice, self._files))
        return [file for number, file in enumerate(found) if file not in found[:number]]

    @cached_property
    def _invoice_pages(self) -> list[int]:
        return invoice_pages(self._invoices, self._source)

    @cached_property
    def _packet(self) -> bytes:
        with suppress(pikepdf.PdfError, pikepdf.DataDecodingError):
            if isinstance(metadata := self._pdf.Root.get("/Metadata"), Stream):
                return metadata.read_bytes()
        return b""

    @cached_property
    def _created_by_xmp(self) -> str | None:
        with suppress(ValueError):
            if self._packet and (stated := Xmp(self._packet).get(_CREATED)):
                return encode_pdf_date(datetime.fromisoformat(stated))
        return None
