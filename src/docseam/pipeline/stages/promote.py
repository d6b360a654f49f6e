"""Decides whether the run's best model becomes the champion. An experiment only learns what would happen."""

from collections.abc import Mapping
from concurrent.futures import Future
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from docseam.corpus.cache import cache_of
from docseam.corpus.corpus import AS_FILED, Corpus
from docseam.corpus.naming import current_names
from docseam.corpus.reading import Wanted, read_versions
from docseam.errors import CheckFailed, UsageError
from docseam.evaluation.scores import best_model, examine_saved
from docseam.models.model import Model, load_model, read_card
from docseam.pipeline import data
from docseam.registry import comparison, promotion, refs
from docseam.registry.changes import changes_section
from docseam.registry.client import DOCUMENTS, RENAMES, Registry
from docseam.runtime.files import read_json, write_json
from docseam.runtime.workers import Workers
from docseam.workspace.experiment import experiment_name, real_workspace
from docseam.workspace.finding import REFUSED, ROLLED_BACK, Version
from docseam.workspace.settings import Params

SETS = 20  # the interval comes from the choice of documents: more sets would not narrow it
Decision = dict[str, Any]


def run(params: Params) -> str:
    """Write the decision and act on it, and return a line that says why it fell so."""
    scores, registry = read_json(data.SCORES), Registry(real_workspace())
    name, versions = best_model(scores), registry.versions()
    wanted = read_json(data.REGISTERED)[name], refs.model_hash(data.MODELS / name / "final")
    challenger = next((one for one in versions if (one.number, one.tags.get("model_hash")) == wanted), None)
    if challenger is None:
        raise UsageError(f"this MLflow store does not hold {name}: run `docseam train`, which registers it")
    champion = refs.champion_of(versions)
    try:
        _check_gates(name, scores[name]["test"], params)
    except CheckFailed as error:
        why = f"{challenger} fails a gate: {str(error).splitlines()[0]}."
        _save(challenger, champion, {"promoted": False, "why": why, "gate_failed": True})
        raise
    rolled_back = not challenger.champion and promotion.was_rolled_back(challenger, versions, registry.workspace)
    if rolled_back:
        decision = _refusal(challenger, champion, "it was rolled back")
    else:
        decision = _decided(challenger, champion, registry, params)
    if experiment := experiment_name():
        why = f"An experiment promotes nothing. In a training run this would hold: {decision['why']}"
        _save(challenger, champion, decision := decision | {"promoted": False, "why": why, "experiment": experiment})
    else:
        _save(challenger, champion, decision)
        registry.attach(data.PROMOTION, [challenger.number])
        if decision["promoted"]:
            promotion.replace_champion(registry, challenger, champion, won=datetime.now(UTC).isoformat())
        else:
            registry.tag(challenger, decision=ROLLED_BACK if rolled_back else REFUSED)
    return " ".join([f"{len(scores)} models in.", str(decision["why"]), *decision.get("notes", [])])


def _check_gates(name: str, scores: dict[str, float], params: Params) -> None:
    if any(lowest for _, lowest in params.gates):  # Great Expectations is slow to import
        from docseam.checks.running import enforce
        from docseam.checks.suites import gate_checks

        enforce(gate_checks(name, scores, params.gates), "gates")


def _save(challenger: Version, champion: Version | None, decision: Decision) -> None:
    who: Decision = {"model": challenger.tags["architecture"], "version": challenger.number}
    if champion and not (challenger.champion and decision["promoted"]):
        decision = decision | {"against": champion.number}
    write_json(data.PROMOTION, who | decision)
    changes_section(decision).save("promotion")


def _decided(challenger: Version, champion: Version | None, registry: Registry, params: Params) -> Decision:
    if challenger.champion:  # decided before, by a person or by a run that may have been killed
        decision = registry.attached(challenger, data.PROMOTION.name)
        return decision if decision.get("promoted") else {"promoted": True, "why": f"{challenger} is the champion."}
    if champion is None:
        return {"promoted": True, "why": f"{challenger} is the first champion."}
    try:
        old = load_model(registry.folder_of(champion))
        decision = _judged(challenger, champion, old, registry, params)
    except UsageError as error:
        remedy = f"mend that, or replace it with `docseam promote {challenger.number}`"
        raise UsageError(f"the champion, {champion}, cannot be scored ({error}): {remedy}") from None
    before, after = (registry.settings(version) for version in (champion, challenger))
    # The report leaves the workspace, so it names no folders.
    shown = (key for key in sorted(before.keys() & after) if not key.startswith(("sources", "ocr.weights")))
    return decision | {"settings": {key: [before[key], after[key]] for key in shown if before[key] != after[key]}}


def _refusal(challenger: Version, champion: Version | None, reason: str) -> Decision:
    outcome = f"{champion} stays the champion" if champion else "there is no champion"
    remedy = f"To use it all the same, run `docseam promote {challenger.number}`."
    return {"promoted": False, "why": f"{challenger} is not promoted, and {outcome}: {reason}. {remedy}"}


def _judged(challenger: Version, champion: Version, old: Model, registry: Registry, params: Params) -> Decision:
    everything, folder = pd.read_parquet(data.DOCUMENTS), data.MODELS / challenger.tags["architecture"] / "final"
    history = registry.attached(champion, DOCUMENTS)
    types = {*old.card.types, *(kind for kind, _ in history.values())}
    names = current_names(types, registry.attached(champion, RENAMES), params.rename, set(everything["type"]))
    history = {name: [names[kind], partition] for name, (kind, partition) in history.items()}
    known, taught = {names[kind] for kind in old.card.types}, {"", *map(str.casefold, read_card(folder).types)}
    documents, notes = comparison.fair_documents(everything, history)
    corpus = as_read = data.load_corpus(data.RESCANNED)
    if old.card.reading != params.reading and len(documents):
        as_read = _read_again(old, documents, corpus, params)
        notes.append("The test documents were read again for the champion, with its own settings.")
        documents = documents[documents["id"].isin(list(as_read.rows))]
    compared, reasons = {}, []
    if len(documents):
        with Workers() as workers:  # side by side
            was = _examining(workers, registry.folder_of(champion), as_read.of(documents), names, params.seed)
            now = _examining(workers, folder, corpus.of(documents), {}, params.seed)
            compared = comparison.compare(was.result(), now.result(), documents, known)
        reasons = comparison.objections(compared, params.promote.collapse)
    lost = [kind for kind in known if kind.casefold() not in taught]
    if doubts := comparison.doubts(everything, len(documents), history, lost):
        reasons = [f"the comparison cannot speak, as {', and '.join(doubts)}", *reasons]
    if promotion.same_model(challenger, champion):
        decision = {"promoted": True, "why": f"{challenger} replaces {champion}: it is the same model, scored anew."}
    elif reasons:
        decision = _refusal(challenger, champion, "; ".join(reasons))
    else:
        why = f"{challenger} replaces {champion}: it is no worse on {len(documents)} test documents."
        decision = {"promoted": True, "why": why}
    changes = {"data": comparison.data_changes(everything, history)} if history else {}
    return decision | {"notes": notes} | compared | changes


def _examining(workers: Workers, folder: Path, tested: Corpus, names: Mapping[str, str], seed: int) -> Future:
    cache = cache_of(real_workspace())
    return workers.submit(examine_saved, folder, tested, names, cache, SETS, seed, pages=len(tested.table))


def _read_again(model: Model, documents: pd.DataFrame, corpus: Corpus, params: Params) -> Corpus:
    jobs = (Wanted(row, list(dict.fromkeys([*AS_FILED, *corpus.rows[row.id]]))) for row in documents.itertuples())
    cache = cache_of(real_workspace())
    with Workers() as workers:
        pages, _ = read_versions(jobs, model.card.reading, params.seed, cache, workers, "champion")
    return Corpus(documents, pages)
