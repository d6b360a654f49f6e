import pandas as pd

from docseam.corpus.corpus import ORIGINAL
from docseam.corpus.dedupe import near_duplicates
from docseam.corpus.ledger import read_ledger, with_marks, write_ledger
from docseam.corpus.partition import ASIDE, PARTITIONS, extend_ledger
from docseam.errors import CheckFailed
from docseam.pipeline import data
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    """Return the counts, after entering new documents in the ledger and listing those of each partition."""
    pages = pd.read_parquet(data.PAGES, columns=["document", "text"], filters=[("version", "==", ORIGINAL)])
    texts = pages.groupby("document")["text"].agg("\n".join)
    documents = pd.read_parquet(data.UNIQUE).query("id in @texts.index")
    if documents.empty:
        raise CheckFailed("no document could be read")
    ids, types = documents["id"].tolist(), documents["type"].tolist()
    near = [(ids[first], ids[second]) for first, second in near_duplicates(texts[ids].tolist(), types)]
    ledger = extend_ledger(
        read_ledger(data.LEDGER),
        dict(zip(ids, types, strict=True)),
        near,
        params.partition.shares,
        params.seed,
    )
    write_ledger(with_marks(ledger, documents.set_index("id")["marks"].to_dict()), data.LEDGER)
    documents = documents.drop(columns="marks").merge(ledger.drop(columns="marks"), on="id")
    documents["group"] = documents["group"].where(documents["group"] != "", documents["cluster"])
    for origin in documents.loc[documents["partition"] == ASIDE, "origin"]:
        data.say(f"  set aside, as it resembles documents of two partitions: {origin}")
    # A validation or test document keeps its partition when it is given a new type, which nothing may teach yet.
    untaught = ~documents["type"].isin(["", *documents.loc[documents["partition"] == "train", "type"]])
    for row in documents[untaught].itertuples():
        data.say(f"  set aside until the type {row.type} has a training document: {row.origin}")
    documents.loc[untaught, "partition"] = ASIDE
    documents.to_parquet(data.DOCUMENTS)
    for name in PARTITIONS:
        listed = documents.loc[documents["partition"] == name, ["path", "type", "group"]]
        data.save_csv(listed.assign(path="../../../" + listed["path"]), data.PARTITIONED / name / "manifest.csv")
    counts = ", ".join(f"{(documents['partition'] == name).sum()} {name}" for name in (*PARTITIONS, ASIDE))
    return f"{len(documents)} documents in ({len(near)} near-duplicate pairs), {counts}"
