"""What must be true of the data between stages, as Great Expectations."""

import great_expectations.expectations as gxe
import pandas as pd

from docseam.checks.running import Check
from docseam.corpus.corpus import COPY, ORIGINAL
from docseam.corpus.partition import ASIDE, PARTITIONS
from docseam.workspace.settings import Checks, Gates

DOCUMENT_COLUMNS = ("id", "path", "origin", "type", "group", "pages", "partition", "cluster")
PAGE_COLUMNS = ("document", "version", "text", "ocr")


def document_checks(documents: pd.DataFrame, pages: pd.DataFrame, limits: Checks) -> list[Check]:
    """Return the checks of the partitioned documents.

    `pages` has a row for each page that was read: its document, and whether it is `empty` yet not blank.
    """
    used = documents[documents["partition"] != ASIDE]
    spread = used.assign(partitions_of_its_cluster=used.groupby("cluster")["partition"].transform("nunique"))
    filled = pd.DataFrame(
        {"origin": PARTITIONS, "documents": [used["partition"].eq(name).sum() for name in PARTITIONS]}
    )
    empty = pages.merge(documents[["id", "origin"]], left_on="document", right_on="id")
    return [
        _schema("documents", documents, DOCUMENT_COLUMNS),
        Check(
            "Each document is listed once",
            "these documents are listed twice",
            documents,
            gxe.ExpectColumnValuesToBeUnique(column="id"),
        ),
        Check(
            "Each document has a partition",
            "these documents are in no known partition",
            documents,
            gxe.ExpectColumnValuesToBeInSet(column="partition", value_set=[*PARTITIONS, ASIDE]),
        ),
        Check(
            "Nothing leaks between partitions",
            "near-duplicates are in different partitions; mend data/ledger.csv",
            spread,
            gxe.ExpectColumnValuesToBeBetween(column="partitions_of_its_cluster", max_value=1),
        ),
        Check(
            "No partition is empty",
            f"these partitions are empty; label at least {len(PARTITIONS)} distinct documents of one type",
            filled,
            gxe.ExpectColumnValuesToBeBetween(column="documents", min_value=1),
        ),
        _mostly_text(empty, limits),
    ]


def small_types(documents: pd.DataFrame, limits: Checks) -> list[str]:
    """Return a sentence on each type that is learnt, but has no test document or fewer documents than wanted."""
    used = documents[(documents["partition"] != ASIDE) & (documents["type"] != "")]
    tested = set(used.loc[used["partition"] == "test", "type"])
    return [
        f"the type {kind} has {count} distinct document{'s' * (count > 1)}: "
        + ("it is learnt, but could not be tested" if kind not in tested else "fewer than checks.min_documents")
        for kind, count in used.groupby("type")["cluster"].nunique().items()
        if kind not in tested or count < limits.min_documents
    ]


def page_checks(documents: pd.DataFrame, copies: pd.DataFrame, min_pages: int) -> list[Check]:
    """Return the checks of the augmented pages, for each of which `copies` has a row."""
    placed = copies.merge(documents[["id", "origin", "type", "partition"]], left_on="document", right_on="id")
    train = documents[(documents["partition"] == "train") & (documents["type"] != "")]
    totals = train.groupby("type")["pages"].sum().add(placed.groupby("type").size(), fill_value=0)
    return [
        _schema("pages", copies, PAGE_COLUMNS),
        Check(
            "Only training documents are augmented",
            "copies were made of documents outside the training partition",
            placed,
            gxe.ExpectColumnValuesToBeInSet(column="partition", value_set=["train"]),
        ),
        Check(
            "Copies are marked as copies",
            "augmented pages bear a wrong version",
            placed,
            gxe.ExpectColumnValuesToMatchRegex(column="version", regex=f"^(?!{ORIGINAL}){COPY}"),
        ),
        Check(
            "Each type reaches the page floor",
            f"these types have fewer than augment.min_pages = {min_pages} training pages",
            pd.DataFrame({"origin": totals.index, "training_pages": totals.to_numpy()}),
            gxe.ExpectColumnValuesToBeBetween(column="training_pages", min_value=min_pages),
        ),
    ]


def gate_checks(name: str, scores: dict[str, float], gates: Gates) -> list[Check]:
    """Return a check for each gate whose score the model has."""
    return [
        Check(
            f"The {metric.replace('_', ' ')} is high enough",
            f"a test score is below gates.{key} = {lowest}",
            pd.DataFrame({"origin": [f"{name}: {scores[metric]:.4f}"], metric: [scores[metric]]}),
            gxe.ExpectColumnValuesToBeBetween(column=metric, min_value=lowest),
        )
        for key, lowest in gates
        if (metric := key.removeprefix("min_")) in scores
    ]


def _schema(name: str, table: pd.DataFrame, columns: tuple[str, ...]) -> Check:
    expectation = gxe.ExpectTableColumnsToMatchSet(column_set=list(columns), exact_match=False)
    return Check("The table has its columns", f"the {name} table lacks one of {', '.join(columns)}", table, expectation)


def _mostly_text(pages: pd.DataFrame, limits: Checks) -> Check:
    return Check(
        "Most pages give text",
        f"more than checks.max_empty_share = {limits.max_empty_share} of the pages gave no text, among them",
        pages,
        gxe.ExpectColumnValuesToBeInSet(column="empty", value_set=[False], mostly=1 - limits.max_empty_share),
    )
