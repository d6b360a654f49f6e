from docseam.evaluation.metrics import HEADLINE
from docseam.evaluation.protocols import PROTOCOLS, THESIS, Examiner
from docseam.evaluation.scores import Scores, examine, flattened
from docseam.files import write_json
from docseam.models.model import load_model
from docseam.pipeline import data
from docseam.pipeline.params import Params
from docseam.workers import Workers, outcome


def run(params: Params) -> str:
    with Workers() as workers:
        started = {
            (name, partition): workers.submit(score, name, partition, params, pages=10_000)
            for name in params.model_names
            for partition in ("train", "validation", "test")
        }
        scores: dict[str, dict[str, Scores]] = {}
        for (name, partition), future in started.items():
            scores.setdefault(name, {})[partition] = outcome(future)
    write_json(data.SCORES, scores)
    headline = {
        name: {part: {key: values[key] for key in HEADLINE if key in values} for part, values in parts.items()}
        for name, parts in scores.items()
    }
    write_json(data.METRICS, headline)
    return f"{len(scores)} models in, their scores on {params.evaluate.sets} sets of files out"


def score(name: str, partition: str, params: Params) -> Scores:
    corpus, sets = data.load_corpus(data.RESCANNED), params.evaluate.sets
    examiner = Examiner(load_model(data.MODELS / name / ("final" if partition == "test" else "selection")), corpus)
    if partition != "train":
        return flattened(examine(examiner, corpus.part(partition), sets, params.seed))
    fitted = examiner.by_protocol(corpus.part(partition), PROTOCOLS[THESIS], sets, params.seed)
    return fitted.summary() if fitted else {}
