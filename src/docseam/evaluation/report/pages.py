"""Fills in the two HTML pages. Each is one file that loads nothing and runs no script."""

import base64
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jinja2
import pandas as pd

from docseam.evaluation.report import charts
from docseam.evaluation.report.counts import NO_TYPE
from docseam.evaluation.report.sections import Section
from docseam.evaluation.scores import Scores, best_model, mean_accuracy

PROTOCOL_NAMES = {"different_types": "Different types", "same_type": "Same-type runs", "rescanned": "Rescanned"}
GATE_FAILED = "A quality gate failed, so no model of this run became the champion."
MATRIX_TYPES = 30  # more would not fit the page


class Confusions(NamedTuple):
    by_type: dict[str, float]  # page accuracy
    types: list[str]  # those with the most confused pages
    shares: dict[tuple[str, str], float]  # of the real type's pages
    commonest: list[tuple[str, str, float]]  # real, given, pages a set


def ranked(scores: Mapping[str, Mapping[str, Scores]]) -> list[str]:
    """Return the models' names, best first, by the rule that chooses the champion."""
    left, order = dict(scores), []
    while left:
        order.append(best_model(left))
        del left[order[-1]]
    return order


def main_page(
    scores: Mapping[str, Mapping[str, Scores]],
    details: Mapping[str, Any],
    counts: pd.DataFrame,
    sections: Sequence[Section] = (),
    versions: Mapping[str, int] | None = None,
    gate_failed: bool = False,
) -> str:
    """Return report.html, from scores.json and details.json. Of the documents it holds only types and counts."""
    names = ranked(scores)
    models = {name: details["models"][name] for name in names}
    histories = {name: models[name]["histories"] for name in scores if models[name]["histories"]}
    advice = details.get("labels", {})
    return (
        _templates()
        .get_template("report.html")
        .render(
            names=names,
            scores=scores,
            validation={name: mean_accuracy(scores[name]["validation"]) for name in names},
            models=models,
            sets=details["sets"],
            reading=details["reading"],
            protocols={key: PROTOCOL_NAMES.get(key, key.replace("_", " ")) for key in models[names[0]]["cuts"]},
            confusions={name: confusions(own["confusion"]) for name, own in models.items()},
            hardest=sorted(models[names[0]]["found"], key=lambda kind: [own["found"][kind] for own in models.values()]),
            losses=charts.loss_curves(histories) if histories else "",
            advice=advice,
            learning=charts.learning_curve(advice["curve"]) if advice else "",
            reliability=charts.reliability(models),
            counts=counts.to_dict("index"),
            untested=counts.index[(counts["train"] > 0) & (counts["test"] == 0)]
            .drop(NO_TYPE, errors="ignore")
            .tolist(),
            totals=counts.sum().to_dict(),
            most_pages=(counts["train_pages"] + counts["copies"]).max(),
            sections=sections,
            versions=versions or {},
            alerts=[
                alert
                for alert in (GATE_FAILED if gate_failed else "", *(section.alert for section in sections))
                if alert
            ],
        )
    )


def private_page(
    best: str, erring: str, errors: Sequence[Any], doubts: Sequence[Any], explained: str, seams: Sequence[Any]
) -> str:
    """Return errors.html: the worst errors of the model `erring`, the doubted labels, and Grad-CAM of `explained`."""
    page = _templates().get_template("errors.html")
    return page.render(best=best, erring=erring, errors=errors, doubts=doubts, explained=explained, seams=seams)


def confusions(cells: Sequence[tuple[str, str, float]]) -> Confusions:
    """Return what the page shows of a confusion matrix, whose cells are (real type, given type, pages)."""
    pages: dict[str, float] = defaultdict(float)
    involved: dict[str, float] = defaultdict(float)
    for real, given, count in cells:
        pages[real] += count
        for kind in (real, given) if real != given else ():
            involved[kind] += count
    shares = {(real, given): count / pages[real] for real, given, count in cells}
    return Confusions(
        {kind: shares.get((kind, kind), 0.0) for kind in pages},
        sorted(sorted(involved, key=lambda kind: -involved[kind])[:MATRIX_TYPES]),
        shares,
        sorted((cell for cell in cells if cell[0] != cell[1]), key=lambda cell: -cell[2])[:3],
    )


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        percent=lambda share: "–" if share is None else f"{100 * share:.1f}",
        signed=lambda share: f"{100 * share + 0:+.1f}".replace("-", "−"),
        number=lambda count: f"{count:,.0f}" if count >= 100 or count == int(count) else f"{count:.1f}",
        # A figure goes in an <img>, where no script in it could run.
        svg=lambda text: f"data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}",
        jpeg=lambda content: f"data:image/jpeg;base64,{base64.b64encode(content).decode()}",
    )
    return templates
