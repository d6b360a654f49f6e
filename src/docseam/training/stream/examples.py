"""Every version of every document, described once for all the fits that follow."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from docseam.corpus.cache import Cache
from docseam.corpus.corpus import COPY, SECOND_LOOK, Corpus
from docseam.evaluation.describing import described
from docseam.models.general import Generalist
from docseam.models.model import GENERAL_FOLDER
from docseam.models.seams.terms import Terms

MOST_COPIES = 2  # of a document; each costs as much as the document itself, and adds little


def taught_versions(corpus: Corpus, document: str) -> list[str]:
    """Return the versions of a document that training uses. A second look would repeat the original."""
    copies = [version for version in corpus.rows[document] if version.startswith(COPY)]
    return [own for own in corpus.rows[document] if own not in (SECOND_LOOK, *copies[MOST_COPIES:])]


@dataclass
class Examples:
    documents: pd.DataFrame  # numbered from 0
    versions: list[dict[str, np.ndarray]]  # for each document, the rows of each version's pages
    descriptions: np.ndarray
    terms: list[Terms]
    generalist: Generalist

    @classmethod
    def of(cls, corpus: Corpus, documents: pd.DataFrame, cache: Cache | None = None) -> Self:
        """Return the documents without their blank pages, as in splitting."""
        versions: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
        descriptions = []
        terms: list[Terms] = []
        for name in documents["id"]:
            for version in taught_versions(corpus, name):
                own = described(corpus, name, version, cache)
                if len(shown := np.flatnonzero(np.logical_not(own.blank))):
                    versions[name][version] = np.arange(len(terms), len(terms) + len(shown))
                    descriptions.append(own.descriptions[shown])
                    terms += [own.terms[page] for page in shown]
        kept = documents[documents["id"].isin(list(versions))].reset_index(drop=True)
        joined = np.concatenate(descriptions, dtype=descriptions[0].dtype)
        return cls(kept, [versions[name] for name in kept["id"]], joined, terms, Generalist.load(GENERAL_FOLDER))

    def only(self, chosen: np.ndarray) -> Self:
        """Return the documents in a mask."""
        versions: list[dict[str, np.ndarray]] = []
        rows: list[int] = []
        for number in np.flatnonzero(chosen):
            versions.append({})
            for version, own in self.versions[number].items():
                versions[-1][version] = np.arange(len(rows), len(rows) + len(own))
                rows += own.tolist()
        documents = self.documents[chosen].reset_index(drop=True)
        terms = [self.terms[row] for row in rows]
        return type(self)(documents, versions, self.descriptions[rows], terms, self.generalist)

    def pages(self) -> pd.DataFrame:
        """Return for each row its document, whether it is a first or a last page, and its weight."""
        columns = [
            (document, row == rows[0], row == rows[-1], 1 / np.sqrt(len(versions)), len(rows))
            for document, versions in enumerate(self.versions)
            for rows in versions.values()
            for row in rows
        ]
        return pd.DataFrame(columns, columns=["document", "first", "last", "weight", "length"])
