"""Finds the XML of an e-invoice among a bundle's attachments, and the page that prints that invoice."""

import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from typing import Any

import pikepdf
from pikepdf import Stream

from docseam.pages.opening import Input
from docseam.parts.copying import entry
from docseam.parts.xmp import parse_xml

XMP_NAMESPACES = ("{urn:factur-x:", "{urn:ferd:", "{urn:zugferd:")
_FILE_NAMES = {"factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml", "order-x.xml"}
# The roots of the CII, ZUGFeRD 1, Order-X and UBL syntaxes, by which a file of another name is known.
_ROOT = re.compile(
    r"\}(CrossIndustryInvoice|CrossIndustryDocument|SCRDMCCBDACIOMessageStructure)$|:ubl:.*\}(Invoice|CreditNote)$"
)
_NUMBERED = {"ExchangedDocument", "HeaderExchangedDocument", "Invoice", "CreditNote"}  # the ID in these is the number
_TOTALS = {"GrandTotalAmount", "DuePayableAmount", "TaxInclusiveAmount", "PayableAmount"}
_NUMBER_WEIGHT, _TOTAL_WEIGHT = 10, 5  # against 1 for any other value
_SHORTEST, _MOST_VALUES = 4, 500
_LARGEST_BYTES = 16 * 2**20  # a larger file is not parsed


def file_name(file: Any) -> str:
    """Return the name of an attachment."""
    return str(entry(file, "/UF") or entry(file, "/F") or "unnamed")


def is_invoice(file: Any) -> bool:
    """Return whether the attachment is a Factur-X, ZUGFeRD, XRechnung or Order-X file."""
    name = file_name(file).lower()
    if name in _FILE_NAMES or not name.endswith(".xml"):
        return name in _FILE_NAMES
    return (root := _parsed(file)) is not None and bool(_ROOT.search(root.tag))


def invoice_pages(files: list[Any], source: Input) -> list[int]:
    """Return for each e-invoice the number of the page that prints most of it, or 1 if none prints any.

    A cover letter or a reminder may name the number and the total too, so every value counts, and a
    value counts less the more pages print it.
    """
    weights = [_weights(_parsed(file)) for file in files]
    wanted = set().union(*weights)
    if not wanted:
        return [1] * len(files)
    with source.open() as document:
        texts = (_squeezed(page.get_text()) for page in document)
        printed = [[value for value in wanted if value in text] for text in texts]
    pages = Counter(value for values in printed for value in values)
    scores = [[sum(own[value] / pages[value] for value in sorted(values)) for values in printed] for own in weights]
    return [own.index(max(own)) + 1 for own in scores]


def _weights(root: Any) -> Counter[str]:
    weights: Counter[str] = Counter()
    for node in () if root is None else root.iterfind(".//*"):
        name, text = _local_name(node), node.text or ""
        if name.endswith("Amount"):
            with suppress(ArithmeticError):
                text = str(Decimal(text).quantize(Decimal("0.01")))
        is_number = name == "ID" and _local_name(node.getparent()) in _NUMBERED
        weight = _NUMBER_WEIGHT if is_number else _TOTAL_WEIGHT if name in _TOTALS else 1
        if len(value := _squeezed(text)) >= _SHORTEST and (weight > 1 or len(weights) < _MOST_VALUES):
            weights[value] = max(weight, weights[value])
    return weights


def _squeezed(text: str) -> str:
    """Only letters and digits, so that 1.234,50 on a page is 1234.50 in the XML."""
    return re.sub(r"[\W_]", "", text).casefold()


def _local_name(node: Any) -> str:
    return str(node.tag).rpartition("}")[2]


def _parsed(file: Any) -> Any:
    with suppress(pikepdf.PdfError, pikepdf.DataDecodingError):
        stream = entry(file, "/EF", "/F")
        if isinstance(stream, Stream) and len(data := stream.read_bytes()) <= _LARGEST_BYTES:
            return parse_xml(data)
    return None
