import pymupdf
import pytest

from docseam.pages.structure import TRAITS, forget_objects, structure_of


def made(font, width):
    pdf = pymupdf.open()
    for _ in range(2):
        pdf.new_page(width=width).insert_text((72, 72), "Some text", fontname=font)
    return pdf


def test_pages_made_together_are_stored_alike_also_after_merging():
    letter, merged = made("helv", 595), made("tiro", 612)
    merged.insert_pdf(letter)
    first, second, third, fourth = map(structure_of, merged)
    assert first == second and third == fourth
    assert first[TRAITS.index("box")] != third[TRAITS.index("box")]
    assert first[len(TRAITS) :] != third[len(TRAITS) :] == structure_of(letter[0])[len(TRAITS) :]


def test_a_page_whose_font_refers_to_itself_or_to_nothing_still_has_a_structure():
    pdf = made("helv", 595)
    font = pdf[0].get_fonts()[0][0]
    pdf.xref_set_key(font, "Loop", f"[{font} 0 R 9999 0 R]")
    assert len(structure_of(pdf[0])) == len(TRAITS) + 2


@pytest.mark.parametrize("state", ["plain", "locked", "edited"])
def test_a_file_reads_the_same_after_its_objects_are_forgotten(state):
    lock = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "key"} if state == "locked" else {}
    pdf = pymupdf.open(stream=made("helv", 595).tobytes(use_objstms=True, **lock))
    pdf.authenticate("key")
    if state == "edited":
        pdf[1].insert_text((72, 144), "Only in memory")
    held, before = pdf[0], [(page.get_text(), structure_of(page)) for page in pdf]
    forget_objects(pdf)
    assert [(page.get_text(), structure_of(page)) for page in (held, pdf[1])] == before
    assert ("memory" in before[1][0]) == (state == "edited")
