"""Where things lie in a workspace."""

import os
from pathlib import Path

PRIVATE = Path(".docseam")  # this machine's own: never versioned
LAUNCHER = PRIVATE / "stage"
CODE = PRIVATE / "code"  # a link to the installed docseam
FAILURE = PRIVATE / "failure.json"
INGESTED = Path("data/ingested")
LEDGER = Path("data/ledger.csv")
REVIEWED = Path("data/reviewed")  # the source that `docseam serve` writes


class Workspace:
    def __init__(self, root: str | os.PathLike[str] = ".") -> None:
        self.root = Path(root).resolve()
        self.private = self.root / PRIVATE
        self.params = self.root / "params.yaml"
        self.mlruns = self.root / "mlruns"
        self.reports = self.root / "reports"
