"""A glance shades a digital page's running text in, and must still look like the page."""

from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sheets import SETTINGS

from docseam.pages.reader import read_page

SENTENCE = "The board met on Monday and agreed to renew the lease of the east wing"


def prose(rows=20, size=11, left=60, top=200, **style):
    page = pymupdf.open().new_page()
    page.insert_text((left, top), [SENTENCE] * rows, fontsize=size, **style)
    return page


def both(page):
    return read_page(page, SETTINGS, whole=False), read_page(page, SETTINGS, whole=True)


def darkness(page):
    return (255.0 - page.thumbnail[..., 1]).reshape(15, 6, 10, 6).mean(axis=(1, 3))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.integers(5, 25),
    st.integers(8, 12),
    st.integers(0, 150),
    st.integers(15, 400),
    st.sampled_from(["helv", "hebo", "tiro", "tibo"]),
)
def test_shading_is_as_dark_as_the_print_and_in_its_place(rows, size, left, top, font):
    rough, exact = both(prose(rows, size, left, top, fontname=font))
    assert not np.array_equal(rough.thumbnail, exact.thumbnail)
    assert replace(rough, thumbnail=None) == replace(exact, thumbnail=None)
    assert 0.6 < darkness(rough).sum() / darkness(exact).sum() < 1.5
    assert np.corrcoef(darkness(rough).ravel(), darkness(exact).ravel())[0, 1] > 0.97


def test_large_and_coloured_print_and_drawings_are_drawn():
    page = prose()
    page.insert_text((60, 80), "ANNUAL REPORT", fontsize=40)
    page.insert_text((60, 130), SENTENCE, color=(1, 0, 0))
    page.draw_rect((60, 700, 300, 760), fill=(0, 0, 1))
    rough, exact = both(page)
    for rows in (slice(18), slice(70, None)):
        assert exact.thumbnail[rows].min() < 200
        np.testing.assert_array_equal(rough.thumbnail[rows], exact.thumbnail[rows])


@pytest.mark.parametrize("style", [{"render_mode": 3}, {"color": (1, 1, 1)}, {"fill_opacity": 0.2}, {"rows": 2}])
def test_hidden_pale_or_little_print_is_never_shaded(style):
    rough, exact = both(prose(**style))
    np.testing.assert_array_equal(rough.thumbnail, exact.thumbnail)
