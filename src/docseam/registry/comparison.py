"""Champion against challenger, on the same files of test documents."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from docseam.evaluation.metrics import HEADLINE, Outcome
from docseam.evaluation.protocols import THESIS

FEWEST = 2  # documents: for an interval, and for a type to lose before it counts as collapsed
History = Mapping[str, list[str]]  # the type and partition that each document had when a model was trained


def fair_documents(documents: pd.DataFrame, history: History) -> tuple[pd.DataFrame, list[str]]:
    """The test documents to compare on, and a note for each kind that is left out."""
    fitted = {name for name, (_, partition) in history.items() if partition in ("train", "validation")}
    test = documents[documents["partition"] == "test"]
    seen = test["cluster"].isin(documents.loc[documents["id"].isin(fitted), "cluster"])
    # A champion must miss a document that has a new label, and that would hide what the challenger has lost.
    changed = relabelled(test, history) & ~seen
    if (~seen & ~changed).sum() < FEWEST:
        note = "The champion has trained on nearly all test documents, or their labels have changed, so all are used."
        return test, [note] if (seen | changed).any() else []
    reasons = {"the champion trained on them or their near-duplicates": seen, "their labels have changed": changed}
    notes = [f"{left.sum()} test document(s) are left out, as {why}." for why, left in reasons.items() if left.any()]
    return test[~seen & ~changed], notes


def relabelled(documents: pd.DataFrame, history: History) -> pd.Series:
    before = documents["id"].map({name: kind.casefold() for name, (kind, _) in history.items()})
    return before.notna() & (before != documents["type"].str.casefold())


def compare(
    champion: Mapping[str, Outcome], challenger: Mapping[str, Outcome], documents: pd.DataFrame
) -> dict[str, Any]:
    """From both models' outcomes under each protocol, drawn with the same seed."""
    found = {
        name: pd.DataFrame({"champion": _found(champion[name]), "challenger": _found(challenger[name])}).dropna()
        for name in challenger
        if name in champion
    }
    by_type = found[THESIS].groupby(documents.set_index("id")["type"])
    types = by_type.mean().round(4).assign(documents=by_type.size()).drop("", errors="ignore")
    means = {"champion": champion[THESIS].summary(), "challenger": challenger[THESIS].summary()}
    return {
        "scores": {key: {who: own[key] for who, own in means.items()} for key in HEADLINE if key in means["champion"]},
        "protocols": {name: paired(shares) for name, shares in found.items()},
        "types": types.to_dict("index"),
    }


def paired(shares: pd.DataFrame) -> dict[str, float]:
    """The challenger's lead, with a 95% interval. Files share documents, so a document is the unit."""
    leads = shares["challenger"] - shares["champion"]
    half = stdtrit(len(leads) - 1, 0.975) * leads.sem() if len(leads) >= FEWEST else 2
    lead = {"lead": leads.mean(), "low": max(-1, leads.mean() - half), "high": min(1, leads.mean() + half)}
    figures = shares.mean().to_dict() | lead
    return {"documents": len(leads)} | {key: round(float(value), 4) for key, value in figures.items()}


def objections(comparison: Mapping[str, Any], collapse: float) -> list[str]:
    """Why the challenger must not be promoted."""
    worse = [
        f"it is worse on {name.replace('_', '-')} files ({100 * row['lead']:+.1f} points of documents, "
        f"95% interval {100 * row['low']:+.1f} to {100 * row['high']:+.1f})"
        for name, row in comparison["protocols"].items()
        if row["high"] < 0
    ]
    collapsed = [
        f"the type {name} collapses from {row['champion']:.0%} to {row['challenger']:.0%} "
        f"of its {row['documents']} documents"
        for name, row in comparison["types"].items()
        if row["challenger"] < collapse * row["champion"]
        and round(row["documents"] * (row["champion"] - row["challenger"])) >= FEWEST
    ]
    return worse + collapsed


def data_changes(documents: pd.DataFrame, history: History) -> dict[str, dict[str, int]]:
    """For each type whose documents are not those that the champion had."""
    present = set(documents["id"])
    counts = {
        "before": pd.Series([kind for kind, _ in history.values()], dtype=str),
        "added": documents.loc[~documents["id"].isin(list(history)), "type"],
        "removed": pd.Series([kind for name, (kind, _) in history.items() if name not in present], dtype=str),
        "relabelled": documents.loc[relabelled(documents, history), "type"],
        "now": documents["type"],
    }
    table = pd.DataFrame({key: kinds.value_counts() for key, kinds in counts.items()}).fillna(0).astype(int)
    changed = table[["added", "removed", "relabelled"]].any(axis=1) | (table["before"] != table["now"])
    return dict(table[changed].sort_index().to_dict("index"))


def _found(outcome: Outcome) -> pd.Series:
    """For each document, the share of its files in which it was cut out and named right."""
    found = np.concatenate([found for found, _ in outcome.matches])
    return pd.Series(found, [name for file in outcome.documents for name in file]).groupby(level=0).mean()
