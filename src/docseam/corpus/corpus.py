"""The partitioned documents with their read pages: what training and evaluation start from."""

import hashlib
import marshal
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from docseam.pages.page import Page
from docseam.pages.table import from_table

ORIGINAL = "original"  # read whole
GLANCE, SECOND_LOOK = "glance", "second look"  # as a split sees it; stored only for documents with scans
AS_FILED = (ORIGINAL, GLANCE, SECOND_LOOK)  # the versions of the unaltered document
RESCAN = "rescan"
COPY = "copy"  # augmented; a number follows


@dataclass
class Corpus:
    documents: pd.DataFrame
    table: pa.Table  # a row a page, each version's pages together

    def __post_init__(self) -> None:
        self.rows: dict[str, dict[str, range]] = defaultdict(dict)
        for row, key in enumerate(
            zip(self.table["document"].to_pylist(), self.table["version"].to_pylist(), strict=True)
        ):
            versions = self.rows[key[0]]
            versions[key[1]] = range(versions[key[1]].start if key[1] in versions else row, row + 1)

    @property
    def types(self) -> tuple[str, ...]:
        """Return the names of the types, sorted."""
        return tuple(sorted(set(self.documents["type"]) - {""}))

    def part(self, *partitions: str) -> pd.DataFrame:
        """Return the documents of these partitions."""
        return self.documents[self.documents["partition"].isin(partitions)]

    def of(self, documents: pd.DataFrame) -> Corpus:
        """Return the corpus of only these documents."""
        return Corpus(documents, self.table.filter(self.table["document"].to_pandas().isin(documents["id"]).to_numpy()))

    def pages(self, document: str, version: str = ORIGINAL) -> list[Page]:
        """Return a version of a document."""
        return from_table(self._slice(document, version))

    def digest(self, document: str, version: str) -> str:
        """Return a hash of all that was read of a version of a document."""
        pages = self._slice(document, version).drop_columns("document").to_pylist()
        return hashlib.sha256(marshal.dumps(pages, 2)).hexdigest()  # later versions tell shared objects from copies

    def every_page(self) -> Iterator[Page]:
        """Yield the page of each row."""
        for start in range(0, len(self.table), 256):
            yield from from_table(self.table.slice(start, 256))

    def with_copies(self, document: str) -> list[str]:
        """Return the versions that the thesis's models learn from."""
        return [version for version in self.rows[document] if version == ORIGINAL or version.startswith(COPY)]

    def thumbnails(self) -> np.ndarray:
        """Return the thumbnail of each row."""
        return np.frombuffer(b"".join(self.table["thumbnail"].to_pylist()), np.uint8).reshape(-1, 90, 60, 3)

    def _slice(self, document: str, version: str) -> pa.Table:
        """A document without scans looks the same at a glance."""
        versions = self.rows[document]
        rows = versions[ORIGINAL if version in AS_FILED and version not in versions else version]
        return self.table.slice(rows.start, len(rows))


def empty_pages(table: pa.Table) -> pd.DataFrame:
    """Return each page's document, and whether the page, read whole, gave no text although it is not blank."""
    pages = table.select(["document", "version", "text"]).to_pandas()
    silent = np.flatnonzero(pages["text"] == "")
    pages["empty"] = False
    pages.loc[silent, "empty"] = np.array([not page.blank for page in from_table(table.take(silent))], bool)
    return pages.loc[pages["version"] == ORIGINAL, ["document", "empty"]]
