"""Groups of look-alikes, from made-up terms."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from docseam.mailroom.clustering import TERMS, look_alikes


def page(rng, kind):
    """Most of its kind's terms in each region, and a few of its own."""
    shared = [(region, 100 * kind + term, 1) for region in range(6) for term in range(20) if rng.random() < 0.7]
    return np.array(shared + [(region, rng.integers(10**6, 10**9), 1) for region in range(6)], TERMS)


def test_each_kind_is_one_group_and_strangers_are_odd():
    rng = np.random.default_rng(0)
    kinds = rng.permutation([0] * 60 + [1] * 25 + [2] * 4 + [3, 4])
    groups, odd = look_alikes([page(rng, kind) for kind in kinds])
    assert [kinds[group].tolist() for group in groups] == [[0] * 60, [1] * 25, [2] * 4]
    assert sorted(kinds[odd]) == [3, 4]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 4), st.just(1)), max_size=6), max_size=14))
def test_every_page_has_one_place_even_among_twins_and_empty_pages(pages):
    groups, odd = look_alikes([np.array(sorted(terms), TERMS) for terms in pages])
    assert sorted(sum(groups, odd)) == list(range(len(pages)))
    assert all(len(group) > 1 for group in groups)
