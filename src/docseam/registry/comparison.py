"""Champion against challenger, on the same files of test documents."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from docseam.evaluation.metrics import HEADLINE, Outcome
from docseam.evaluation.protocols import THESIS

FEWEST = 2  # documents: for an interval, and for a loss to be more than one mishap
FEWEST_TESTED = 5  # documents, for a comparison to speak at all
FEW_LABELS, MANY_LABELS = 3, 0.15  # this many labels can always be corrected, and this share of them
NOTICEABLE = 0.1  # a loss of this share of the documents needs a person, even where it could be chance
KNOWN = "known_types"
History = Mapping[str, list[str]]  # the type and partition that each document had when a model was trained


def fair_documents(documents: pd.DataFrame, history: History) -> tuple[pd.DataFrame, list[str]]:
    """Return the test documents to compare on, and a note for each kind that is left out."""
    fitted = {name for name, (_, partition) in history.items() if partition in ("train", "validation")}
    test = documents[documents["partition"] == "test"]
    seen = test["cluster"].isin(documents.loc[documents["id"].isin(fitted), "cluster"])
    # A champion must miss a document that has a new label, and that would hide what the challenger has lost.
    changed = relabelled(test, history) & ~seen
    reasons = {"the champion trained on them or their near-duplicates": seen, "their labels have changed": changed}
    notes = [f"{left.sum()} test document(s) are left out, as {why}." for why, left in reasons.items() if left.any()]
    return test[~seen & ~changed], notes


def relabelled(documents: pd.DataFrame, history: History) -> pd.Series:
    """Return which documents had a type and now have another. Naming one that had none is growth."""
    before = documents["id"].map({name: kind.casefold() for name, (kind, _) in history.items() if kind})
    return before.notna() & (before != documents["type"].str.casefold())


def doubts(documents: pd.DataFrame, compared: int, history: History, lost: Collection[str]) -> list[str]:
    """Return why a comparison on `compared` of the documents cannot speak. The challenger lacks the `lost` types."""
    found = [f"it lacks {len(lost)} of the champion's types ({_listed(lost)})"] if lost else []
    before = documents["id"].map({name: kind for name, (kind, _) in history.items() if kind})
    changed = relabelled(documents, history)
    if changed.sum() > max(FEW_LABELS, MANY_LABELS * before.count()):
        found.append(f"{changed.sum()} of {before.count()} labels have changed since the champion was trained")
    else:  # two folders that changed places are few labels in a large archive
        counts = changed.groupby(before).agg(["sum", "mean"])
        if moved := set(counts.index[(counts["sum"] >= FEW_LABELS) & (counts["mean"] > 0.5)]) - set(lost):
            found.append(f"most documents of {_listed(moved)} now have another label")
    tested = sum(partition == "test" for _, partition in history.values())
    if compared < (needed := max(FEWEST_TESTED, tested // 2)):
        found.append(f"only {compared} test document(s) are fair to both, where it takes {needed}")
    return found


def compare(
    champion: Mapping[str, Outcome], challenger: Mapping[str, Outcome], documents: pd.DataFrame, known: Collection[str]
) -> dict[str, Any]:
    """Return the figures of both models' outcomes under each protocol, which were drawn with the same seed.

    The champion was taught the `known` types.
    """
    found = {
        name: pd.DataFrame({"champion": _found(champion[name]), "challenger": _found(challenger[name])}).dropna()
        for name in challenger
        if name in champion
    }
    kinds = documents.set_index("id")["type"]
    by_type = found[THESIS].groupby(kinds)
    # The champion misses every document of a new type, which would make up for any loss on the others.
    old = kinds.index[kinds.str.casefold().isin(["", *map(str.casefold, known)])]
    both = {name: shares[shares.index.isin(old)] for name, shares in found.items() if len(old) < len(kinds)}
    types = by_type.mean().round(4).assign(documents=by_type.size()).drop("", errors="ignore")
    means = {"champion": champion[THESIS].summary(), "challenger": challenger[THESIS].summary()}
    return {
        "scores": {key: {who: own[key] for who, own in means.items()} for key in HEADLINE if key in means["champion"]},
        "protocols": {name: paired(shares) for name, shares in found.items()},
        KNOWN: {name: paired(shares) for name, shares in both.items() if len(shares)},
        "types": types.to_dict("index"),
    }


def paired(shares: pd.DataFrame) -> dict[str, float]:
    """Return the challenger's lead, with a 95% interval. Files share documents, so a document is the unit."""
    leads = shares["challenger"] - shares["champion"]
    half = stdtrit(len(leads) - 1, 0.975) * leads.sem() if len(leads) >= FEWEST else 2
    lead = {"lead": leads.mean(), "low": max(-1, leads.mean() - half), "high": min(1, leads.mean() + half)}
    figures = shares.mean().to_dict() | lead
    return {"documents": len(leads)} | {key: round(float(value), 4) for key, value in figures.items()}


def objections(comparison: Mapping[str, Any], collapse: float) -> list[str]:
    """Return why the challenger must not be promoted."""
    worse = [fault for name, row in comparison["protocols"].items() if (fault := _loss(row, f"{name} files", 0))]
    # A new type always draws a few documents from its neighbours.
    worse = worse or [
        fault
        for name, row in comparison[KNOWN].items()
        if (fault := _loss(row, f"the champion's types in {name} files", NOTICEABLE / 2))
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
    """Return the counts of each type whose documents are not those that the champion had."""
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


def _loss(row: Mapping[str, float], where: str, allowed: float) -> str:
    lead, low, high = (f"{100 * row[key]:+.1f}" for key in ("lead", "low", "high"))
    figures = f"{lead} points of documents, 95% interval {low} to {high}"
    where, loss = where.replace("_", "-"), -row["lead"]
    if row["high"] < 0 and loss >= allowed:
        return f"it is worse on {where} ({figures})"
    if loss >= NOTICEABLE and round(loss * row["documents"], 2) >= FEWEST:
        return f"it seems worse on {where}, with too few test documents to be sure ({figures})"
    return ""


def _listed(names: Collection[str], most: int = 5) -> str:
    return ", ".join(sorted(names)[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _found(outcome: Outcome) -> pd.Series:
    """For each document, the share of its files in which it was cut out and named right."""
    found = np.concatenate([found for found, _ in outcome.matches])
    return pd.Series(found, [name for file in outcome.documents for name in file]).groupby(level=0).mean()
