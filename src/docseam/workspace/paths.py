"""Where things lie in a workspace."""

import os
import stat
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

    def hide_from_others(self) -> None:
        """Let only their owner into the folders that hold what training reads from documents."""
        for folder in (self.root / "data", self.root / ".dvc/cache", self.private, self.mlruns, self.reports):
            folder.mkdir(parents=True, exist_ok=True)
            folder.chmod(folder.stat().st_mode & ~(stat.S_IRWXG | stat.S_IRWXO))
