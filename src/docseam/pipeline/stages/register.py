import pandas as pd
import yaml

from docseam.files import digest, read_json, write_json
from docseam.pipeline import data
from docseam.pipeline.params import Params
from docseam.pipeline.registry import Registry
from docseam.pipeline.workspace import Workspace


def run(params: Params) -> str:
    workspace = Workspace()
    test = pd.read_parquet(data.DOCUMENTS).query("partition == 'test'")
    stages = yaml.safe_load((workspace.root / "dvc.lock").read_bytes())["stages"]
    outputs = {out["path"]: out["md5"] for stage in stages.values() for out in stage.get("outs", [])}
    used = [
        *(data.INGESTED / name for name in params.sources),
        data.READ,
        data.DOCUMENTS,
        data.RESCANNED,
        data.AUGMENTED,
    ]
    tags = {
        "git_commit": workspace.git("rev-parse", "HEAD", check=False),
        "test_set_hash": digest(sorted(zip(test["id"], test["type"], strict=True)))[:32],
        **{f"dvc.{path}": outputs[str(path)] for path in used if str(path) in outputs},
    }
    settings = pd.json_normalize(params.model_dump()).iloc[0].to_dict()
    registry = Registry(workspace)
    versions = {
        name: registry.register(data.MODELS / name, scores, settings, tags)
        for name, scores in read_json(data.SCORES).items()
    }
    write_json(data.REGISTERED, versions)
    return f"{len(versions)} models in, versions out: " + ", ".join(
        f"{name} is {number}" for name, number in versions.items()
    )
