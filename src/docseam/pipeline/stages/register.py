import pandas as pd
import yaml

from docseam.pipeline import data
from docseam.pipeline.versioning import git
from docseam.registry.client import Registry
from docseam.registry.refs import model_hash
from docseam.runtime.files import digest, read_json, write_json
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    workspace, documents = Workspace(), pd.read_parquet(data.DOCUMENTS)
    history = {row.id: [row.type, row.partition] for row in documents.itertuples()}
    test = sorted((name, kind) for name, (kind, partition) in history.items() if partition == "test")
    uncommitted = git(workspace.root, "status", "--porcelain", "--", "dvc.lock", "params.yaml", check=False)
    tags = {
        "git_commit": git(workspace.root, "rev-parse", "HEAD", check=False),
        "git_dirty": str(bool(uncommitted)).lower(),
        "test_set_hash": digest(test)[:32],
        "test_documents": str(len(test)),
        **data_hashes(params),
    }
    settings = pd.json_normalize(params.model_dump()).iloc[0].to_dict()
    registry, versions = Registry(workspace), {}
    for name, scores in read_json(data.SCORES).items():
        unflagged = min(value for key, value in scores["test"].items() if key.split("/")[-1] == "unflagged")
        own = {"model_hash": model_hash(data.MODELS / name / "final"), "test_flagged": f"{1 - unflagged:.4f}"}
        versions[name] = registry.register(data.MODELS / name, scores, settings, tags | own, history)
    write_json(data.REGISTERED, versions)
    listed = ", ".join(f"{name} is {number}" for name, number in versions.items())
    return f"{len(versions)} models in, versions out: {listed}"


def data_hashes(params: Params) -> dict[str, str]:
    stages = yaml.safe_load((Workspace().root / "dvc.lock").read_bytes())["stages"]
    outputs = {out["path"]: out["md5"] for stage in stages.values() for out in stage.get("outs", [])}
    ingested = (data.INGESTED / name for name in params.sources)
    used = map(str, [*ingested, data.READ, data.DOCUMENTS, data.RESCANNED, data.AUGMENTED])
    return {f"dvc.{path}": outputs[path] for path in used if path in outputs}
