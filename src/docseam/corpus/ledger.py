"""The record of each document's partition, and of how to know the document again.

A document has two marks. The look of its pages outlasts saving the file again, and its bytes outlast a change in how
pages are drawn. The ledger keeps every mark that it has seen, so either one leads back to the document's first id.
"""

from pathlib import Path

import pandas as pd

from docseam.runtime.files import write_text

LEDGER_COLUMNS = ["id", "partition", "cluster", "marks"]  # a row's marks are separated by spaces


def read_ledger(path: Path) -> pd.DataFrame:
    """Return the ledger, which is empty before the first run."""
    stored = pd.read_csv(path, dtype=str) if path.exists() else pd.DataFrame()
    return stored.reindex(columns=LEDGER_COLUMNS, fill_value="").fillna("")


def write_ledger(ledger: pd.DataFrame, path: Path) -> None:
    """Save the ledger. It holds no text of a user's, so no cell needs a guard."""
    write_text(path, ledger.to_csv(index=False, lineterminator="\n"))


def identified(documents: pd.DataFrame, ledger: pd.DataFrame) -> pd.DataFrame:
    """Return ingested documents under the ids that the ledger knows them by, with the `marks` of all their copies."""
    known = {mark: row.id for row in ledger.itertuples() for mark in (*row.marks.split(), row.id)}
    looks, contents = documents["id"].tolist(), documents["content"].tolist()
    known = {look: known[content] for look, content in zip(looks, contents, strict=True) if content in known} | known
    ids = [known.get(content) or known.get(look, look) for look, content in zip(looks, contents, strict=True)]
    marks = (documents["id"] + " " + documents["content"]).groupby(ids).transform(" ".join)
    return documents.assign(id=ids, marks=marks)


def with_marks(ledger: pd.DataFrame, marks: dict[str, str]) -> pd.DataFrame:
    """Return the ledger with these further marks for its ids."""
    joined = [{*row.marks.split(), *marks.get(row.id, "").split()} - {row.id} for row in ledger.itertuples()]
    return ledger.assign(marks=[" ".join(sorted(own)) for own in joined])
