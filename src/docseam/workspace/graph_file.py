"""The workspace's `dvc.yaml`: docseam writes it, and can tell whether a person has edited it since."""

from pathlib import Path
from typing import Any

import yaml

from docseam import defaults
from docseam.runtime.files import digest

STAMP = "# Checksum of the lines above: "
UNSTAMPED = "cf5a4f874db1fea0"  # the checksum of the file that version 0.1.0 wrote


def shipped() -> str:
    """Return the graph of this installation."""
    return (defaults.FOLDER / "dvc.yaml").read_text(encoding="utf-8")


def stamped(graph: str) -> str:
    """Return a graph with the line by which a later version knows that it may replace it."""
    return f"{graph}{STAMP}{_checksum(graph)}\n"


def is_unedited(text: str) -> bool:
    """Return whether this is a graph just as some version of docseam wrote it."""
    return text in (shipped(), stamped(text.partition(STAMP)[0])) or _checksum(text) == UNSTAMPED


def outputs(graph: str) -> dict[Path, bool]:
    """Return whether DVC caches it, for each path that the stages write. Those of a `foreach` count as their folder."""
    found = {}
    for stage in yaml.safe_load(graph)["stages"].values():
        body: dict[str, Any] = stage.get("do", stage)
        for output in [*body["outs"], *body.get("metrics", [])]:
            entry: dict[str, dict[str, bool]] = output if isinstance(output, dict) else {output: {}}
            [(name, options)] = entry.items()
            found[Path(name.partition("$")[0])] = options.get("cache", True)
    return found


def _checksum(text: str) -> str:
    return digest(text)[:16]
