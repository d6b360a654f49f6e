"""Enters each trained model in the registry. An experiment's models go to the real workspace's."""

import pandas as pd
import yaml

from docseam.pipeline import data
from docseam.pipeline.versioning import git
from docseam.registry import promotion
from docseam.registry.client import DOCUMENTS, RENAMES, Registration, Registry
from docseam.registry.naming import NAME
from docseam.registry.record import Record, new_identity, read_record, write_record
from docseam.registry.refs import model_hash
from docseam.runtime.files import digest, folder_digest, read_json, write_json
from docseam.workspace.experiment import experiment_name, real_workspace
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    """Register the models, write their version numbers, and return a line that says so."""
    history = {row.id: [row.type, row.partition] for row in pd.read_parquet(data.DOCUMENTS).itertuples()}
    shared, files = _shared_tags(history, params), {DOCUMENTS: history, RENAMES: params.rename}
    settings = pd.json_normalize(params.model_dump() | {"rename": str(params.rename)}).iloc[0].to_dict()
    registry, versions = Registry(real_workspace()), {}
    _identify(registry.workspace, params)
    registry.claim(history)
    if not experiment_name():
        promotion.bring_champion(registry)
    for name, scores in read_json(data.SCORES).items():
        folder = data.MODELS / name
        unflagged = min(value for key, value in scores["test"].items() if key.split("/")[-1] == "unflagged")
        tags = shared | {
            "architecture": name,
            "model_hash": model_hash(folder / "final"),
            "content_hash": digest(folder_digest(folder), scores, history)[:32],
            "test_flagged": f"{1 - unflagged:.4f}",
        }
        metrics = {f"{part}/{metric}": value for part, values in scores.items() for metric, value in values.items()}
        losses = read_json(folder / "history.json") if (folder / "history.json").exists() else []
        versions[name] = registry.register(Registration(folder / "final", tags, settings, metrics, files, losses))
    write_json(data.REGISTERED, versions)
    listed = ", ".join(f"{name} is {number}" for name, number in versions.items())
    renamed = "" if registry.name == NAME else f" (of {registry.name}, as {NAME} is another workspace's)"
    return f"{len(versions)} models in, versions out: {listed}{renamed}"


def _identify(workspace: Workspace, params: Params) -> None:
    """Start the workspace's record, with the rollbacks that only its own store knows of."""
    if not read_record(workspace).identity:
        origin = git(workspace.root, "remote", "get-url", "origin", check=False)
        rejected = promotion.rolled_back(Registry(workspace, own=True).versions(), workspace)
        write_record(workspace, Record(new_identity(origin, params.sources), rejected))


def _shared_tags(history: dict[str, list[str]], params: Params) -> dict[str, str]:
    root = Workspace().root
    test = sorted((name, kind) for name, (kind, partition) in history.items() if partition == "test")
    uncommitted = git(root, "status", "--porcelain", "--", "dvc.lock", "params.yaml", check=False)
    stages = yaml.safe_load((root / "dvc.lock").read_bytes())["stages"]
    outputs = {out["path"]: out["md5"] for stage in stages.values() for out in stage.get("outs", [])}
    ingested = (data.INGESTED / name for name in params.sources)
    used = map(str, [*ingested, data.READ, data.DOCUMENTS, data.RESCANNED, data.AUGMENTED])
    return {
        "git_commit": git(root, "rev-parse", "HEAD", check=False),
        "git_dirty": str(bool(uncommitted)).lower(),
        "test_set_hash": digest(test)[:32],
        "test_documents": str(len(test)),
        **{f"dvc.{path}": outputs[path] for path in used if path in outputs},
        **({"experiment": name} if (name := experiment_name()) else {}),
    }
