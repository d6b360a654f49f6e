"""Runs `docseam train` for the review page, and tells how it goes in plain words."""

import os
import re
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from docseam.corpus.tables import read_rows
from docseam.errors import DocseamError, InputRefused, UsageError, require_extra
from docseam.mailroom.store import Conflict
from docseam.runtime.files import read_json
from docseam.runtime.processes import ONE_THREAD
from docseam.workspace.finding import PROMOTION
from docseam.workspace.paths import Workspace

Stage = Literal["idle", "unavailable", "running", "done", "kept", "stopped", "failed"]
STEP = re.compile(r"\[(\d+)/(\d+)\] ([a-z]+)")
BAR = re.compile(r"[\w ]+: +(\d+)%\|")
DOING = {
    "ingest": "Collecting the documents",
    "read": "Reading the new pages",
    "rescan": "Making scanned copies to learn from",
    "augment": "Making more copies of the small types",
    "train": "Learning",
    "evaluate": "Testing the new model",
    "register": "Saving the new model",
    "promote": "Comparing it with the model in use",
    "report": "Writing the report",
}
QUICK = ["--models", "stream", "--set", "augment.min_pages=0"]  # copies take most of the time, and gain it little
SCORES, TESTED = "reports/scores.json", "data/partitions/test/manifest.csv"
MOST_LINES = 8  # of a failure, or of files that were left out
STOP_SECONDS = 20


@dataclass(frozen=True)
class Progress:
    status: Stage
    message: str = ""
    step: int = 0
    steps: int = 0


class Trainer:
    def __init__(self, workspace: Workspace, ref: str | None, password: str | None) -> None:
        self._workspace, self._ref = workspace, ref
        # The server keeps its own libraries to one thread, which training need not.
        self._environment = {name: value for name, value in os.environ.items() if name not in ONE_THREAD}
        self._environment |= {"DOCSEAM_PASSWORD": password} if password else {}
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._stopped = False
        self.progress = Progress("idle")
        try:
            require_extra("train", "prefect", "dvc", "mlflow")
        except UsageError as error:
            self.progress = Progress("unavailable", f"Training is not installed: {error}. Your labels are kept.")

    def train(self) -> None:
        """Start a run. A first one is quick, and later ones follow the workspace's settings."""
        self._start("train", *([] if self._workspace.params.exists() else QUICK))

    def promote(self) -> None:
        """Start making the last run's model the champion, although the comparison did not."""
        if self.progress.status != "kept":
            raise Conflict("no new model is waiting for a decision")
        self._start("promote", str(read_json(self._workspace.root / PROMOTION)["version"]))

    def stop(self) -> None:
        """End the run, if there is one, with every process that it started."""
        with self._lock, suppress(ProcessLookupError):
            if (process := self._process) and process.poll() is None:
                self._stopped = True
                os.killpg(process.pid, signal.SIGTERM)
                try:
                    process.wait(STOP_SECONDS)
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGKILL)

    def _start(self, *arguments: str) -> None:
        with self._lock:
            if self.progress.status == "unavailable":
                raise UsageError(self.progress.message)
            if self.progress.status == "running":
                return
            self._process = subprocess.Popen(
                [sys.executable, "-m", "docseam", *arguments, "--workspace", self._workspace.root],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=self._environment | {"PYTHONIOENCODING": "utf-8:replace"},
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
            self._stopped, self.progress = False, Progress("running", "Starting…")
            threading.Thread(target=self._follow, args=[self._process], daemon=True).start()

    def _follow(self, process: subprocess.Popen[str]) -> None:
        last, unreadable, champion = deque[str](maxlen=MOST_LINES), dict[str, None](), ""
        doing = "Starting"
        with process:
            for line in map(str.strip, process.stdout or ()):
                if step := STEP.match(line):
                    doing = f"Step {step[1]} of {step[2]}: {DOING.get(step[3], 'Preparing the examples')}"
                    self.progress = Progress("running", f"{doing}…", int(step[1]), int(step[2]))
                    last.clear()
                elif bar := BAR.match(line):
                    self.progress = replace(self.progress, message=f"{doing}: {bar[1]}%")
                elif line.startswith("unreadable: "):
                    unreadable[line.removeprefix("unreadable: ")] = None
                elif line.startswith("Champion: "):
                    champion = line.partition(",")[0]
                elif line:
                    last.append(line.removeprefix("docseam: "))
        try:
            if self._stopped:
                self.progress = Progress("stopped", "Training was stopped. The next run goes on from there.")
            elif process.returncode not in (0, InputRefused.exit_status) or not champion:
                raise DocseamError("\n".join(last) or f"it ended with status {process.returncode}")
            else:
                self.progress = self._outcome(champion, list(unreadable))
        except (DocseamError, OSError, ValueError, KeyError) as error:
            self.progress = Progress("failed", f"Training did not finish, and the model is unchanged:\n{error}")

    def _outcome(self, champion: str, unreadable: list[str]) -> Progress:
        decision = read_json(self._workspace.root / PROMOTION)
        right = read_json(self._workspace.root / SCORES)[decision["model"]]["test"].get("document_accuracy")
        tested = "There were too few examples to test the new model."
        if right is not None:
            documents = len(read_rows(self._workspace.root / TESTED, ("path",)))
            tested = f"Of {documents} documents kept aside for a test, the new model cut and named {right:.0%} right."
        if not (won := champion.endswith(f"(version {decision['version']})")):
            reason = decision["why"].partition(": ")[2].partition(" To use it")[0]
            fate = f"The old model stays in use: {reason}"
        elif self._ref:
            fate = f"This server goes on with --model {self._ref}: start it without that to use the new one."
        else:
            fate = "It is now in use."
        left_out = (
            [f"It learnt nothing from {len(unreadable)} file(s):", *unreadable[:MOST_LINES]] if unreadable else []
        )
        return Progress("done" if won else "kept", "\n".join([f"{tested} {fate}", *left_out]))
