from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from docseam.corpus.cache import cache_of
from docseam.corpus.corpus import Corpus
from docseam.evaluation.details import breakdown, leads, macro_scores
from docseam.evaluation.metrics import HEADLINE, Outcome
from docseam.evaluation.protocols import PROTOCOLS, THESIS, Examiner
from docseam.evaluation.scores import Scores, best_model, examine, flattened
from docseam.evaluation.speed import model_seconds, page_seconds, reading_seconds
from docseam.models.model import load_model
from docseam.pipeline import data
from docseam.runtime.files import read_json, write_json
from docseam.runtime.workers import Workers
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import Params

PARTITIONS = ("train", "validation", "test")
# An interval comes from the choice of documents, so only the test partition's published figures need many sets.
MOST_SETS = {"train": 10, "validation": 20}
MOST_TRAINED = 150  # documents: no choice rests on their scores
PLOTS = Path("reports/plots")


class Scored(NamedTuple):
    scores: Scores
    outcomes: dict[str, Outcome]  # these two on the test partition only
    details: dict[str, Any]


def run(params: Params) -> str:
    """Return the counts, after scoring each model on each partition."""
    names = params.model_names
    with Workers() as workers:
        timing = workers.submit(time_reading, params, pages=100)
        advice = workers.submit(advise, params, pages=10_000)
        # The last model and partition take longest, so they start first.
        tasks = reversed(list(product(names, PARTITIONS)))
        started = {task: workers.submit(score, *task, params, pages=10_000) for task in tasks}
        scored = {name: {part: started[name, part].result() for part in PARTITIONS} for name in names}
        save_results(scored, timing.result(), advice.result(), params)
    return f"{len(names)} models in, their scores on {params.evaluate.sets} sets of files out"


def save_results(
    scored: dict[str, dict[str, Scored]], reading: dict[str, float], advice: dict[str, Any], params: Params
) -> None:
    """Write the scores, the metrics, the report's details and the plots."""
    scores = {name: {part: result.scores for part, result in parts.items()} for name, parts in scored.items()}
    write_json(data.SCORES, scores)
    headline = {
        name: {part: {key: values[key] for key in HEADLINE if key in values} for part, values in parts.items()}
        for name, parts in scores.items()
    }
    write_json(data.METRICS, headline)
    best, details = best_model(scores), {name: scored[name]["test"].details for name in scored}
    for name, own in details.items():
        own["behind"] = leads(scored[best]["test"].outcomes, scored[name]["test"].outcomes)
        own["page_seconds"] = page_seconds(reading, own["seconds"])
        kept, others = (data.MODELS / name / file for file in ("history.json", "other_seeds.json"))
        own["histories"] = [read_json(kept)] if kept.exists() else []
        own["histories"] += read_json(others) if others.exists() else []
    write_json(data.DETAILS, {"sets": params.evaluate.sets, "reading": reading, "models": details, "labels": advice})
    write_plots(scores, details, best)


@cache
def corpus() -> Corpus:
    """Return the corpus, which is loaded once a process."""
    return data.load_corpus(data.RESCANNED)


def advise(params: Params) -> dict[str, Any]:
    """Return the doubted labels, the learning curve and the weakest types."""
    from docseam.evaluation.advice import label_advice, openings  # only this worker need import scikit-learn

    return label_advice(corpus().documents, openings(corpus().documents, corpus().table), params.seed)


def time_reading(params: Params) -> dict[str, float]:
    """Return what each way of reading a test page costs."""
    return reading_seconds(corpus(), corpus().part("test"), params.reading, cache_of(Workspace()))


def score(name: str, partition: str, params: Params) -> Scored:
    """Return one model's scores on one partition."""
    model = load_model(data.MODELS / name / ("final" if partition == "test" else "selection"))
    examiner, documents = Examiner(model, corpus(), cache=cache_of(Workspace())), corpus().part(partition)
    sets = min(params.evaluate.sets, MOST_SETS.get(partition, params.evaluate.sets))
    if partition == "train":
        some = documents.sort_values("id")[:MOST_TRAINED].sort_index()  # ids are in a random order
        fitted = examiner.by_protocol(some, PROTOCOLS[THESIS], sets, params.seed)
        outcomes = {THESIS: fitted} if fitted else {}
    else:
        outcomes = examine(examiner, documents, sets, params.seed)
    scores = flattened(outcomes) | (macro_scores(outcomes[THESIS]) if outcomes else {})
    if partition != "test":
        return Scored(scores, {}, {})
    details = breakdown(outcomes, model.card, corpus(), sets)
    return Scored(scores, outcomes, details | {"seconds": model_seconds(model, corpus(), documents)})


def write_plots(scores: dict[str, dict[str, Scores]], details: dict[str, Any], best: str) -> None:
    """Write the data of the `plots` in dvc.yaml."""
    rows = [{"model": name, "document_accuracy": own["test"]["document_accuracy"]} for name, own in scores.items()]
    write_json(PLOTS / "accuracy.json", rows)
    for name, own in details.items():
        write_json(PLOTS / "calibration" / f"{name}.json", own["calibration"])
    # DVC complains of a plot whose file is absent, so one without data gets an empty file.
    losses = {name: own["histories"][0] for name, own in details.items() if own["histories"]}
    for name, epochs in (losses or {"no_network": []}).items():
        write_json(PLOTS / "loss" / f"{name}.json", epochs)
    # DVC counts rows, so a cell is repeated. One that is rarer than a page a set still gets a row.
    cells = details[best]["confusion"]
    pages = [{"real": real, "given": given} for real, given, count in cells for _ in range(max(1, round(count)))]
    write_json(PLOTS / "confusion.json", pages)
