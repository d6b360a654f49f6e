from docseam.evaluation.scores import best_model
from docseam.files import read_json, write_json
from docseam.pipeline import data
from docseam.pipeline.params import Params
from docseam.pipeline.registry import Registry
from docseam.pipeline.workspace import Workspace


def run(params: Params) -> str:
    scores = read_json(data.SCORES)
    name = best_model(scores)
    version = read_json(data.REGISTERED)[name]
    if any(lowest for _, lowest in params.gates):
        from docseam.pipeline.checks import enforce
        from docseam.pipeline.suites import gate_checks

        enforce(gate_checks(name, scores[name]["test"], params.gates), "gates")
    Registry(Workspace()).crown(version)
    write_json(data.PROMOTION, {"model": name, "version": version})
    return f"{len(scores)} models in, {name} (version {version}) is the champion"
