from typing import Any

import pandas as pd

from docseam.corpus.cache import cache_of
from docseam.corpus.corpus import AS_FILED, Corpus
from docseam.corpus.reading import Wanted, read_versions
from docseam.errors import CheckFailed, UsageError
from docseam.evaluation.protocols import Examiner
from docseam.evaluation.scores import best_model, examine
from docseam.models.model import Model, load_model
from docseam.pipeline import data
from docseam.registry import comparison, promotion, refs
from docseam.registry.changes import changes_section
from docseam.registry.client import DOCUMENTS, Registry
from docseam.registry.store import Version
from docseam.runtime.files import read_json, write_json
from docseam.runtime.workers import Workers
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import Params

SETS = 20  # the interval comes from the choice of documents: more sets would not narrow it


def run(params: Params) -> str:
    scores, registry = read_json(data.SCORES), Registry(Workspace())
    name, versions = best_model(scores), registry.versions()
    wanted = read_json(data.REGISTERED)[name], refs.model_hash(data.MODELS / name / "final")
    challenger = next((one for one in versions if (one.number, one.tags.get("model_hash")) == wanted), None)
    if challenger is None:
        raise UsageError(f"this MLflow store does not hold {name}: run `docseam train`, which registers it")
    champion = promotion.champion_of(versions)
    try:
        check_gates(name, scores[name]["test"], params)
    except CheckFailed as error:
        save(challenger, {"promoted": False, "why": f"{challenger} fails a gate: {str(error).splitlines()[0]}."})
        raise
    verdict = promotion.REFUSED
    decision: dict[str, Any]
    if champion is None:
        decision = {"promoted": True, "why": f"{challenger} is the first champion."}
    elif challenger.champion:  # decided before, perhaps by a run that was killed
        decision = registry.attached(challenger, data.PROMOTION.name)
        decision = decision if decision.get("promoted") else {"promoted": True, "why": f"{challenger} is the champion."}
    elif promotion.was_rolled_back(challenger, versions):
        verdict = promotion.ROLLED_BACK
        decision = {"promoted": False, "why": f"{challenger} was rolled back, so {champion} stays the champion."}
    else:
        decision = judge(challenger, champion, registry, params)
    save(challenger, decision)
    registry.attach(data.PROMOTION, [challenger.number])
    if decision["promoted"]:
        promotion.crown(registry, challenger, champion)
    else:
        registry.tag(challenger, decision=verdict)
    return " ".join([f"{len(scores)} models in.", str(decision["why"]), *decision.get("notes", [])])


def check_gates(name: str, scores: dict[str, float], params: Params) -> None:
    if any(lowest for _, lowest in params.gates):  # Great Expectations is slow to import
        from docseam.checks.running import enforce
        from docseam.checks.suites import gate_checks

        enforce(gate_checks(name, scores, params.gates), "gates")


def save(challenger: Version, decision: dict[str, Any]) -> None:
    write_json(data.PROMOTION, {"model": challenger.tags["architecture"], "version": challenger.number} | decision)
    changes_section(decision).save("promotion")


def judge(challenger: Version, champion: Version, registry: Registry, params: Params) -> dict[str, Any]:
    everything, corpus = pd.read_parquet(data.DOCUMENTS), data.load_corpus(data.RESCANNED)
    history = registry.attached(champion, DOCUMENTS)
    documents, notes = comparison.fair_documents(everything, history)
    new = load_model(data.MODELS / challenger.tags["architecture"] / "final")
    try:
        old = load_model(refs.folder_of(champion, registry.workspace))
        as_read = corpus if old.card.reading == params.reading else read_again(old, documents, corpus, params)
    except UsageError as error:
        remedy = f"mend that, or replace it with `docseam rollback --to {challenger.number}`"
        raise UsageError(f"the champion, {champion}, cannot be scored ({error}): {remedy}") from None
    if as_read is not corpus:
        notes.append("The test documents were read again for the champion, with its own settings.")
        documents = documents[documents["id"].isin(list(as_read.rows))]
    if lost := sorted(set(map(str.casefold, old.card.types)) - set(map(str.casefold, new.card.types))):
        notes.append(f"The sources no longer teach these types of the champion: {', '.join(lost)}.")
    was, now = (examine(Examiner(*pair), documents, SETS, params.seed) for pair in ((old, as_read), (new, corpus)))
    compared = comparison.compare(was, now, documents)
    if objections := comparison.objections(compared, params.promote.collapse):
        why = f"{challenger} is not promoted, and {champion} stays the champion: {'; '.join(objections)}."
    else:
        why = f"{challenger} replaces {champion}: it is no worse on {len(documents)} test documents."
    before, after = (registry.settings(version) for version in (champion, challenger))
    settings = {key: [before[key], after[key]] for key in sorted(before.keys() & after) if before[key] != after[key]}
    decision = {"promoted": not objections, "against": champion.number, "why": why, "notes": notes} | compared
    # The report leaves the workspace, so it names no folders.
    decision["settings"] = {
        key: pair for key, pair in settings.items() if not key.startswith(("sources", "ocr.weights"))
    }
    return decision | ({"data": comparison.data_changes(everything, history)} if history else {})


def read_again(model: Model, documents: pd.DataFrame, corpus: Corpus, params: Params) -> Corpus:
    jobs = (Wanted(row, list(dict.fromkeys([*AS_FILED, *corpus.rows[row.id]]))) for row in documents.itertuples())
    with Workers() as workers:
        pages, _ = read_versions(jobs, model.card.reading, params.seed, cache_of(Workspace()), workers, "champion")
    return Corpus(documents, pages)
