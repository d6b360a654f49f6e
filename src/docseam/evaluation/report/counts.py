"""Counts the data at each step before training."""

import pandas as pd

NO_TYPE = "(no type)"


def data_counts(ingested: pd.DataFrame, documents: pd.DataFrame, copies: pd.Series) -> pd.DataFrame:
    """Return a row of counts for each type. `copies` names the document of each augmented page."""
    spelling = {kind.casefold(): kind for kind in documents["type"]}
    train = documents[documents["partition"] == "train"]
    columns = {
        "ingested": ingested["type"].map(lambda kind: spelling.get(kind.casefold(), kind)).value_counts(),
        "unique": documents["type"].value_counts(),
        "pages": documents.groupby("type")["pages"].sum(),
        **{
            part: documents.loc[documents["partition"] == part, "type"].value_counts()
            for part in ("train", "validation", "test", "aside")
        },
        "train_pages": train.groupby("type")["pages"].sum(),
        "copies": copies.map(documents.set_index("id")["type"]).value_counts(),
    }
    counts = pd.DataFrame(columns).fillna(0).astype(int).sort_index().rename(index={"": NO_TYPE})
    return counts.sort_values("unique", ascending=False, kind="stable")
