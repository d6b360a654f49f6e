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
    """`documents` also says which were `reviewed`.

    `pages` has a row for each page that was read: its document, and whether it is `empty` yet not blank.
    """
    used = documents[documents["partition"] != ASIDE]
    spread = used.assign(
        distinct_of_its_type=used.groupby("type")["cluster"].transform("nunique"),
        partitions_of_its_cluster=used.groupby("cluster")["partition"].transform("nunique"),
    )
    sizes = gxe.ExpectColumnValuesToBeBetween(column="distinct_of_its_type", min_value=limits.min_documents)
    # A few documents labelled with cuts only can join typed ones, even if they do not fill every partition.
    typed = spread[spread["type"] != ""] if spread["type"].ne("").any() else spread
    # A type that a reviewer has just created is learnt from its first documents, and tested once it has more.
    typed = typed[~typed["reviewed"]]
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
            "Each type has enough documents",
            f"a type needs {limits.min_documents} distinct documents to be partitioned; add more like these",
            typed.assign(origin=typed["origin"] + " (" + typed["type"] + ")"),
            sizes,
        ),
        Check(
            "Nothing leaks between partitions",
            "near-duplicates are in different partitions; mend data/ledger.csv",
            spread,
            gxe.ExpectColumnValuesToBeBetween(column="partitions_of_its_cluster", max_value=1),
        ),
        Check(
            "No partition is empty",
            f"these partitions are empty; label at least {limits.min_documents} distinct documents of one type",
            filled,
            gxe.ExpectColumnValuesToBeBetween(column="documents", min_value=1),
        ),
        _mostly_text(empty, limits),
    ]


def page_checks(documents: pd.DataFrame, copies: pd.DataFrame, min_pages: int) -> list[Check]:
    """`copies` has a row for each augmented page."""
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
