"""A part's claim to a standard is true or absent, and an e-invoice's XML is delivered."""

import json
import shutil
import subprocess
from pathlib import Path

import pikepdf
import pymupdf
import pytest
from bundling import write_bundle
from support import SHARED, needs_shared

from docseam.pages.opening import prepare
from docseam.parts.part import Part, write_parts

INTAKE = SHARED / "data" / "intake"
INVOICE = b"""<CrossIndustryInvoice xmlns="urn:un:unece:uncefact"><ExchangedDocument><ID>sheet3</ID></ExchangedDocument>
</CrossIndustryInvoice>"""


def claims(path):
    with pikepdf.open(path) as pdf:
        return {key.rpartition("/ns/id/")[0].rpartition("/")[2] for key in pdf.open_metadata() if "/ns/id/" in key}


def test_a_claim_that_the_pages_do_not_meet_is_dropped_with_a_warning(splitter, tmp_path):
    with pikepdf.open(write_bundle(tmp_path / "plain.pdf")) as pdf:  # its font is not embedded
        with pdf.open_metadata() as metadata:
            metadata.update({"pdfaid:part": "2", "pdfaid:conformance": "B", "pdfuaid:part": "1"})
        pdf.save(tmp_path / "a.pdf")
    [result] = splitter.split_all([tmp_path / "a.pdf"], tmp_path / "out")
    assert claims(tmp_path / "a.pdf") == {"pdfa", "pdfua"}
    assert [claims(document.path) for document in result.documents] == [set()] * 3
    assert "PDF/A-2b claim is dropped" in result.warnings[0] and "PDF/UA claim is dropped" in result.warnings[1]


def test_an_e_invoice_goes_into_the_part_that_prints_it(splitter, tmp_path):
    with pymupdf.open(write_bundle(tmp_path / "plain.pdf")) as pdf:
        pdf.embfile_add("rechnung.xml", INVOICE)
        pdf.save(tmp_path / "a.pdf")
    [result] = splitter.split_all([tmp_path / "a.pdf"], tmp_path / "out")
    parts = [pymupdf.open(document.path) for document in result.documents]
    assert [part.embfile_names() for part in parts] == [[], ["rechnung.xml"], []]
    assert parts[1].embfile_get(0) == INVOICE


@needs_shared
def test_real_parts_keep_their_xml_their_size_and_no_false_claim(splitter, tmp_path):
    names = ["einvoice_xml_two_documents.pdf", "jpeg_tiff_grows.tiff", "tagged_pdfua_one_document.pdf"]
    invoice, scan, tagged = splitter.split_all([INTAKE / name for name in names], tmp_path)
    assert [name for one in invoice.documents for name in pymupdf.open(one.path).embfile_names()] == ["factur-x.xml"]
    assert sum(Path(one.path).stat().st_size for one in scan.documents) < 1.1 * (INTAKE / names[1]).stat().st_size
    assert not any("pdfua" in claims(one.path) for one in tagged.documents) and "PDF/UA" in tagged.warnings[0]


@needs_shared
@pytest.mark.skipif(not shutil.which("verapdf"), reason="veraPDF is not installed")
def test_parts_of_a_pdfa_file_pass_verapdf(splitter, tmp_path):
    source = INTAKE / "pdfa1b_one_document.pdf"
    list(splitter.split_all([source], tmp_path / "whole", searchable=True, upright=True, drop_blanks=True))
    bundle = prepare(source, tmp_path)
    write_parts(
        bundle, [Part(page, page, f"{page}.pdf", turns={page: 1}) for page in range(1, bundle.pages + 1)], tmp_path
    )
    parts = list(tmp_path.rglob("*.pdf"))
    report = subprocess.run(["verapdf", "--format", "json", *parts], capture_output=True, text=True).stdout
    results = [result for job in json.loads(report)["report"]["jobs"] for result in job["validationResult"]]
    assert [(result["profileName"][:8].upper(), result["compliant"]) for result in results] == [
        ("PDF/A-1B", True)
    ] * len(parts)
    assert all(claims(part) == {"pdfa"} for part in parts)
