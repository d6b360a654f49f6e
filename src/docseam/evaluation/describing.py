"""Describes a document's pages through the page cache. Training and its scores of `stream` start from that."""

import json
from functools import cache as once
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from docseam.corpus.cache import Cache
from docseam.corpus.corpus import Corpus
from docseam.models.seams.description import DESCRIPTION, describe_all
from docseam.models.seams.terms import Terms, terms_of
from docseam.runtime.files import code_digest


class Described(NamedTuple):
    """One version of a document, with an item for each page."""

    descriptions: np.ndarray
    terms: list[Terms]
    blank: list[bool]
    glanced: list[bool]


def described(corpus: Corpus, document: str, version: str, cache: Cache | None) -> Described:
    """Return a version of a document, as splitting would describe it."""
    [row] = description_table(corpus, document, version, cache).to_pylist()
    return Described(np.frombuffer(row.pop("descriptions"), DESCRIPTION), json.loads(row.pop("terms")), **row)


def description_table(corpus: Corpus, document: str, version: str, cache: Cache | None) -> pa.Table:
    """Return it as one row, as the cache keeps it."""
    key = "described", _code(), corpus.digest(document, version)
    if cache and (known := cache.get(key)) is not None:
        return known
    pages = corpus.pages(document, version)
    row = {
        "descriptions": describe_all([page.layout for page in pages]).tobytes(),
        "terms": json.dumps([terms_of(page.layout) for page in pages], separators=(",", ":")),
        "blank": [page.blank for page in pages],
        "glanced": [page.glanced for page in pages],
    }
    table = pa.Table.from_pylist([row])
    if cache:
        cache.put(key, table)
    return table


@once
def _code() -> str:
    return code_digest("pages", "models", "evaluation")
