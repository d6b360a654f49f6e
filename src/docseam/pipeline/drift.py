"""Keeps a summary of each bundle that a workspace's model has split, to notice when bundles change."""

import json
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from docseam.files import file_digest
from docseam.models.model import CARD
from docseam.pipeline.workspace import Workspace

if TYPE_CHECKING:
    from docseam.splitting.result import Refusal, Result

LOG = "incoming.jsonl"


def record(workspace: Workspace, model: Path, result: "Result | Refusal") -> None:
    """Note a result of the model in the folder `model`: counts only, no text and no file name. Never raises.

    Outside a workspace, and for a refusal, it does nothing.
    """
    documents = getattr(result, "documents", ())
    if not documents:
        return
    with suppress(OSError):
        summary = {
            "time": int(time.time()),
            "model": file_digest(model / CARD)[:16],
            "pages": documents[-1].last_page,
            "types": Counter(document.type for document in documents),
            "flagged": sum(document.needs_review for document in documents),
        }
        # One unbuffered append, so that the lines of several processes do not mix.
        with (workspace.private / LOG).open("ab", buffering=0) as log:
            log.write(f"{json.dumps(summary)}\n".encode())
