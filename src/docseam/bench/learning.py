"""The rows of the speed benchmark that need labelled documents."""

import os
import random
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from docseam.bench.figures import Figure, Unavailable, figure
from docseam.bench.machine import run_python
from docseam.corpus.sources import list_source
from docseam.errors import UsageError
from docseam.models.model import load_model
from docseam.workspace.paths import Workspace

NEW_SHARE = 0.01
# A cold run must find nothing cached, and a benchmark must not register models on the user's servers.
UNSET = ("DOCSEAM_CACHE", "MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI", "PREFECT_API_URL")


def accuracy(sources: Sequence[Path], folder: Path, scratch: Path) -> Iterator[Figure]:
    """Yield the model's accuracy as `split` runs it, beside its accuracy when given every line of every scan."""
    if not sources:
        raise Unavailable("name documents that the model was not trained on with --labelled")
    model = load_model(folder)
    if not (model.glances and model.card.reading.glance):
        raise Unavailable(f"the model {model.card.name} always reads everything")
    from docseam.evaluation.scoring import evaluate  # the other rows need no training library

    workspace = Workspace(scratch)
    workspace.private.mkdir()  # gives it a cache, so that each page is read whole only once
    for source in sources:
        [own] = evaluate([source], folder, workspace)
        if own["status"] != "ok":
            raise UsageError(f"{source}: {own.get('error') or own['failures'][0]}")
        [theirs] = evaluate([source], folder, workspace, read_everything=True)
        for key in ("document_accuracy", "same_type/document_accuracy"):
            if key in own:
                work = f"Documents right in {source}" + (", same-type runs" if "/" in key else "")
                right, more = 100 * own[key], {"points": 100 * (own[key] - theirs[key]), "documents": own["documents"]}
                yield figure(work, "per cent", right, "reading everything", 100 * theirs[key], **more)


def retraining(source: Path | None, options: Sequence[str], scratch: Path) -> Iterator[Figure]:
    """Yield the time to train again after adding some documents, beside that of the first training."""
    if source is None:
        raise Unavailable("name a folder with a subfolder for each type with --train")
    source = source.resolve()
    items = list_source(source)
    if any(item.spans or not item.path.parent.resolve().is_relative_to(source) for item in items):
        raise UsageError(f"--train needs a folder with a subfolder for each type, which {source} is not")
    new = {item.path for item in random.Random(0).sample(items, max(1, round(len(items) * NEW_SHARE)))}
    copy = scratch / "source"
    _copy({item.path for item in items} - new | set(source.glob("manifest.csv")), source, copy)
    command = "-m", "docseam", "train", copy, "--workspace", scratch / "workspace", *options
    env = {name: value for name, value in os.environ.items() if name not in UNSET}
    cold = run_python(*command, env=env)
    _copy(new, source, copy)
    again = run_python(*command, env=env)
    work = f"Retraining after {len(new):,} more documents than {len(items) - len(new):,}"
    yield figure(work, "seconds", again.seconds, "a cold run", cold.seconds)


def _copy(paths: set[Path], source: Path, copy: Path) -> None:
    for path in paths:
        target = copy / path.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
