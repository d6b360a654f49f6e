"""Describes a document's pages for training, through the page cache."""

import json
from functools import cache as once
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from docseam.corpus.cache import Cache
from docseam.corpus.corpus import COPY, SECOND_LOOK, Corpus
from docseam.models.seams.description import DESCRIPTION, describe_all
from docseam.models.seams.terms import Terms, terms_of
from docseam.training.growth import code_digest

MOST_COPIES = 2  # of a document; each costs as much as the document itself, and adds little


class Described(NamedTuple):
    """One version of a document, without its blank pages, as in splitting."""

    descriptions: np.ndarray
    terms: list[Terms]


def described(corpus: Corpus, document: str, cache: Cache | None) -> dict[str, Described]:
    """Return each version that training uses, unless all of its pages are blank."""
    return {
        row["version"]: Described(np.frombuffer(row["descriptions"], DESCRIPTION), json.loads(row["terms"]))
        for row in description_table(corpus, document, cache).to_pylist()
    }


def description_table(corpus: Corpus, document: str, cache: Cache | None) -> pa.Table:
    """Return a row for each version, as the cache keeps it. A second look would repeat the original."""
    copies = [version for version in corpus.rows[document] if version.startswith(COPY)]
    versions = [own for own in corpus.rows[document] if own not in (SECOND_LOOK, *copies[MOST_COPIES:])]
    key = "described", _code(), corpus.digest(document, versions)
    if cache and (known := cache.get(key)) is not None:
        return known
    rows = [
        {
            "version": version,
            "descriptions": np.array(describe_all(layouts), DESCRIPTION).tobytes(),
            "terms": json.dumps([terms_of(layout) for layout in layouts], separators=(",", ":")),
        }
        for version in versions
        if (layouts := [page.layout for page in corpus.pages(document, version) if not page.blank])
    ]
    table = pa.Table.from_pylist(rows)
    if cache:
        cache.put(key, table)
    return table


@once
def _code() -> str:
    return code_digest("pages", "models", "training")
