"""Where a model errs: what the report shows beyond the headline scores (thesis, 6.3 and appendix B)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from docseam.corpus.corpus import ORIGINAL, Corpus
from docseam.evaluation.metrics import ANY_TYPE, Outcome
from docseam.evaluation.protocols import PROTOCOLS, THESIS
from docseam.models.model import Card

WORST, PAGES_SHOWN = 8, 7
CONFIDENCE_BINS = (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1)


def page_table(outcome: Outcome) -> pd.DataFrame:
    """Return a row for each page of each file, with the truth and the answer."""
    truths, verdicts = outcome.truths, outcome.verdicts
    lengths = np.concatenate([truth.lengths for truth in truths])
    sizes = np.array([len(verdict.page_types) for verdict in verdicts])
    rows, firsts = np.arange(sizes.sum()), np.cumsum(sizes) - sizes
    member = np.repeat(np.arange(len(lengths)), lengths)
    number = rows - (np.cumsum(lengths) - lengths)[member]
    starts = np.concatenate([verdict.starts + first for verdict, first in zip(verdicts, firsts, strict=True)])
    answer = np.searchsorted(starts, rows, "right") - 1
    return pd.DataFrame(
        {
            "file": np.repeat(np.arange(len(sizes)), sizes),
            "member": member,  # numbers each appearance of a document
            "document": pd.Categorical([name for file in outcome.documents for name in file]).take(member),
            "page": number + 1,
            "decided": ~np.isin(rows, firsts),  # a file's first page needs no decision
            "real_cut": number == 0,
            "given_cut": starts[answer] == rows,
            "real_type": np.concatenate([truth.types for truth in truths])[member],
            "given_type": np.concatenate([verdict.page_types for verdict in verdicts]),
            "document_type": np.concatenate([verdict.types for verdict in verdicts])[answer],
            "confidence": outcome.calibration(outcome.evidence)[answer],
            "found": np.concatenate([found for found, _ in outcome.matches])[member],
        }
    )


def macro_scores(outcome: Outcome) -> dict[str, float]:
    """Return means over each file's classes: recall of the classes present, and precision of those given."""
    pages, scores = page_table(outcome), {}
    for task, rows in (("cut", pages[pages["decided"]]), ("type", pages[pages["real_type"] != ANY_TYPE])):
        right = rows[f"real_{task}"] == rows[f"given_{task}"]
        for name, side in (("recall", "real"), ("precision", "given")) if len(rows) else ():
            by_file = right.groupby([rows["file"], rows[f"{side}_{task}"]]).mean().groupby("file").mean()
            scores[f"{task}_macro_{name}"] = round(float(outcome.by_set(by_file).mean()), 5)
    return scores


def breakdown(outcomes: Mapping[str, Outcome], card: Card, corpus: Corpus, sets: int) -> dict[str, Any]:
    """Return the report's details as plain values. Counts are for one set of files, and documents go by their ids."""
    tables = {protocol: page_table(outcome) for protocol, outcome in outcomes.items()}
    pages, plain = tables[THESIS], [protocol for protocol in outcomes if not PROTOCOLS[protocol].rescanned]
    typed = pages[pages["real_type"] != ANY_TYPE]
    confusion = typed.groupby(["real_type", "given_type"]).size() / sets
    found = typed[typed["real_cut"]].groupby("real_type")["found"].mean()
    errors: dict[str, dict[str, Any]] = {}
    for error in sorted((error for name in plain for error in _errors(tables[name], card)), key=lambda e: -e["harm"]):
        errors.setdefault(error["document"], error)
    return {
        "cuts": {protocol: _cut_matrix(table, sets) for protocol, table in tables.items()},
        "confusion": [[card.type_name(real), card.type_name(given), n] for (real, given), n in confusion.items()],
        "found": {card.type_name(kind): share for kind, share in found.items()},
        "text_source": _by_text_source(pages, corpus),
        "calibration": _reliability([outcomes[protocol] for protocol in plain]),
        "review_below": card.calibration.review_below,
        "errors": list(errors.values())[:WORST],
    }


def leads(best: Mapping[str, Outcome], other: Mapping[str, Outcome]) -> dict[str, dict[str, float]]:
    """Return one model's lead over another in document accuracy on the very same files, with a 95% half width."""
    found = {}
    for protocol, outcome in best.items():
        gaps = outcome.files["document_accuracy"] - other[protocol].files["document_accuracy"]
        found[protocol] = {"lead": round(float(outcome.by_set(gaps).mean()), 5), "ci": round(outcome.interval(gaps), 5)}
    return found


def _cut_matrix(pages: pd.DataFrame, sets: int) -> list[list[float]]:
    decided = pages[pages["decided"]]
    return (np.bincount(2 * decided["real_cut"] + decided["given_cut"], minlength=4).reshape(2, 2) / sets).tolist()


def _by_text_source(pages: pd.DataFrame, corpus: Corpus) -> dict[str, dict[str, float]]:
    firsts = np.array([corpus.rows[name][ORIGINAL].start for name in pages["document"].cat.categories])
    rows = firsts[pages["document"].cat.codes] + pages["page"].to_numpy() - 1
    scored = pd.DataFrame(
        {
            "row": rows,
            "cut": (pages["real_cut"] == pages["given_cut"]).astype(float).where(pages["decided"]),
            "type": (pages["real_type"] == pages["given_type"]).astype(float).where(pages["real_type"] != ANY_TYPE),
        }
    )
    return {
        "ocr" if ocr else "layer": {"pages": part["row"].nunique(), **part[["cut", "type"]].mean().dropna().to_dict()}
        for ocr, part in scored.groupby(corpus.table["ocr"].to_numpy()[rows])
    }


def _reliability(outcomes: list[Outcome]) -> list[dict[str, float]]:
    """For each band of confidence: its mean, how often it is right, and its share of the answers."""
    confidence = np.concatenate([outcome.calibration(outcome.evidence) for outcome in outcomes])
    answers = pd.DataFrame({"confidence": confidence, "right": np.concatenate([each.right for each in outcomes])})
    bands = answers.groupby(np.digitize(confidence, CONFIDENCE_BINS))
    return bands.mean().assign(share=bands.size() / len(answers)).round(4).to_dict("records")


def _errors(pages: pd.DataFrame, card: Card) -> list[dict[str, Any]]:
    """The documents that are missed most often and most confidently, each with its most confident miss."""
    seen = pages[pages["real_cut"]]
    seen = seen.assign(harm=seen["confidence"] * ~seen["found"], missed=~seen["found"])
    by_document = seen.groupby("document", observed=True)
    means = by_document[["harm", "missed"]].mean().query("missed > 0").nlargest(WORST, "harm")
    return [
        {"document": name, **means.loc[name].to_dict(), **_example(pages, by_document["harm"].idxmax()[name], card)}
        for name in means.index
    ]


def _example(pages: pd.DataFrame, first: int, card: Card) -> dict[str, Any]:
    """The document that starts at row `first` between its neighbours: the pages at wrong cuts, then its ends."""
    start = pages.loc[first]
    end = int(pages["member"].searchsorted(start["member"], "right"))
    around = pages.loc[first - 1 : end].query(f"file == {start['file']}")
    wrong = around.index[(around["real_cut"] != around["given_cut"]) & (around.index >= first)]
    wanted = [first, *(row for cut in wrong for row in (cut - 1, cut)), first - 1, end, end - 1, *around.index]
    shown = around.loc[sorted([row for row in dict.fromkeys(wanted) if row in around.index][:PAGES_SHOWN])]
    shown = shown.assign(
        own=shown["member"] == start["member"],
        skipped=np.diff(shown.index, prepend=shown.index[0] - 1) - 1,
        given_type=shown["document_type"].map(card.type_name),
    )
    return {
        "confidence": start["confidence"],
        "given_type": card.type_name(start["document_type"]),
        "wrong_type": bool(start["real_type"] not in (ANY_TYPE, start["document_type"])),
        "missed_cuts": int(around.loc[wrong, "real_cut"].sum()),
        "false_cuts": int(around.loc[wrong, "given_cut"].sum()),
        "pages": shown[["document", "page", "own", "skipped", "real_cut", "given_cut", "given_type"]].to_dict(
            "records"
        ),
    }
