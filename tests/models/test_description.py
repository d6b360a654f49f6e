"""Pages are described and weighed many at a time, which must change nothing about any of them."""

import gc
import weakref

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from docseam.models.model import GENERAL_FOLDER, load_model
from docseam.pages.page import Line, Page

MODEL = load_model(GENERAL_FOLDER)
TEXTS = ["Dear Sir,", "Page 2 of 3", "Invoice 2024-117 of 3 May 2024", "the Zwölfäxing board met again", "7", "x"]
rows = st.lists(st.tuples(st.sampled_from(TEXTS), st.floats(0, 0.6), st.floats(0, 0.97)), max_size=12)


def page_of(rows, seed=0):
    rng = np.random.default_rng(seed)
    lines = tuple(
        Line(text, left, top, left + 0.4, top + 0.02, f"ABCDEF+Font-{seed % 3} 9") for text, left, top in rows
    )
    structure = tuple(rng.integers(2**32, size=rng.choice([0, 6, 10])).tolist())
    return Page(lines, rng.integers(256, size=(90, 60, 3), dtype=np.uint8), 595, 842, structure=structure)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.builds(page_of, rows, st.integers(0, 99)), min_size=2, max_size=5))
def test_a_page_has_the_same_record_alone_as_among_others(pages):
    assert MODEL.encode(pages).tobytes() == b"".join(MODEL.encode([page]).tobytes() for page in pages)


def test_a_described_page_is_freed_without_a_collection():
    gc.disable()
    try:
        MODEL.encode([page := page_of([("Dear Sir,", 0.1, 0.3)])])
        watched = weakref.ref(page)
        del page
        assert watched() is None
    finally:
        gc.enable()
