"""Keeps a summary of each bundle that a workspace's model has split, and warns when bundles change."""

import json
import math
import time
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docseam.registry import refs
from docseam.workspace.paths import Workspace

if TYPE_CHECKING:
    from docseam.splitting.result import Refusal, Result

LOG = "incoming.jsonl"
RECENT, KEPT = 50, 500  # bundles: the latest are compared with those before them
FEWEST = 20  # documents
# A shift must be both large and sure. Documents of one bundle are alike and many types are tested, so the bar is high.
LEAST_SHIFT, LEAST_DEVIATIONS = 0.1, 3.5
Summary = dict[str, Any]

_model_hash = cache(refs.model_hash)


def record(workspace: Workspace, model: Path, result: Result | Refusal) -> None:
    """Note a result of the model in the folder `model`: counts only, no text and no file name. Never raises.

    Outside a workspace, and for a refusal, it does nothing.
    """
    documents = getattr(result, "documents", ())
    if not documents:
        return
    # One unbuffered append, so that the lines of several processes do not mix.
    with suppress(OSError), (workspace.private / LOG).open("ab", buffering=0) as log:
        summary = {
            "time": int(time.time()),
            "model": _model_hash(model),
            "pages": documents[-1].last_page,
            "types": Counter(document.type for document in documents),
            "flagged": sum(document.needs_review for document in documents),
        }
        log.write(f"{json.dumps(summary)}\n".encode())


def warnings(workspace: Workspace) -> list[str]:
    """Return the warnings about the bundles of the model that split the last one."""
    bundles = _summaries(workspace)
    if not bundles:
        return []
    bundles = [bundle for bundle in bundles if bundle["model"] == bundles[-1]["model"]]
    split = max(0, len(bundles) - RECENT)
    (before, flagged_before), (now, flagged) = _totals(bundles[:split]), _totals(bundles[split:])
    baselines = {"of the bundles before them": (flagged_before, before.total())}
    for version in refs.versions(workspace):
        if version.tags.get("model_hash") == bundles[-1]["model"]:
            tested = int(version.tags["test_documents"])
            baselines[f"when {version} was tested"] = round(float(version.tags["test_flagged"]) * tested), tested
            break
    latest = f"of the documents in the latest {len(bundles) - split} bundle(s)"
    found = [
        f"{flagged / now.total():.0%} {latest} need review, against {some / total:.0%} {when}."
        for when, (some, total) in baselines.items()
        if shift(some, total, flagged, now.total()) > 0
    ]
    return found + [
        f"{now[kind] / now.total():.0%} {latest} are {kind}, against {before[kind] / before.total():.0%} before."
        for kind in sorted(before | now)
        if shift(before[kind], before.total(), now[kind], now.total())
    ]


def report(workspace: Workspace) -> list[str]:
    """Return the warnings, and save them as a section of the report. With none, a split must not outdate it."""
    from docseam.evaluation.report.sections import FOLDER, Section

    if found := warnings(workspace):
        advice = "Review some of them with `docseam serve`, and train again."
        alert = "Incoming bundles have changed."
        Section("Drift", [*found, advice], alert=alert, order=11).save("drift", workspace.root / FOLDER)
    elif (workspace.private / LOG).exists():
        (workspace.root / FOLDER / "drift.json").unlink(missing_ok=True)
    return found


def shift(some_before: int, before: int, some_now: int, now: int) -> float:
    """Return how much a share has changed, or 0 if that is little or could be chance."""
    if not before or now < FEWEST:
        return 0
    change, pooled = some_now / now - some_before / before, (some_before + some_now) / (before + now)
    deviation = math.sqrt(pooled * (1 - pooled) * (1 / before + 1 / now))
    return change if abs(change) >= max(LEAST_SHIFT, LEAST_DEVIATIONS * deviation) else 0


def _summaries(workspace: Workspace) -> list[Summary]:
    summaries = []
    with suppress(FileNotFoundError), (workspace.private / LOG).open("rb") as log:
        for line in deque(log, KEPT):
            with suppress(ValueError):  # a full disk can leave half a line
                summaries.append(json.loads(line))
    return summaries


def _totals(bundles: Sequence[Summary]) -> tuple[Counter[str], int]:
    types = sum((Counter(bundle["types"]) for bundle in bundles), Counter[str]())
    return types, sum(bundle["flagged"] for bundle in bundles)
