"""Follows a guide: runs the commands of its console blocks, and compares what they print with what it shows."""

import os
import re
import shlex
import subprocess
import time
from pathlib import Path

from pipelines import free_port, running

DOCS = Path(__file__).resolve().parents[2] / "docs"
SERVERS = ("docseam serve", "docseam ui")
# What may differ between machines: scores, ports, and whether a document is flagged.
LOOSE = {r"\d+\.\d+\.\d+\.\d+:\d+": r"\S+", r"\b\d+\.\d+\b": r"[\d.]+(?: review)?", r"\.\.\.": ".*", r"'": "'?"}


def steps(guide):
    """Each command, with the lines that are shown under it."""
    for block in re.findall(r"^```console\n(.*?)^```", (DOCS / guide).read_text(), re.M | re.S):
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *shown = step.splitlines()
            yield command, shown


def missing(shown, output):
    """The lines that were not printed. Spacing is free, and `...` stands for anything."""

    def pattern(piece):
        return next((loose for kind, loose in LOOSE.items() if re.fullmatch(kind, piece)), re.escape(piece))

    printed, pieces = " ".join(output.split()), re.compile(f"({'|'.join(LOOSE)})")
    return [
        line for line in shown if not re.search("".join(map(pattern, pieces.split(" ".join(line.split())))), printed)
    ]


def follow(guide, folder, programs, done=()):
    """The folder in which it ends. `programs` holds docseam, and `done` the output of commands that ran before."""
    env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
    for command, shown in steps(guide):
        if command.startswith("cd "):
            folder, output = folder / command.removeprefix("cd "), ""
        elif command in done:
            output = done[command]
        elif command.startswith(SERVERS):
            log, deadline = folder / "server.log", time.monotonic() + 300
            with running([*shlex.split(command), "--port", free_port()], log, env) as server:
                while (
                    missing(shown, output := log.read_text()) and server.poll() is None and time.monotonic() < deadline
                ):
                    time.sleep(0.2)
        else:
            ended = subprocess.run(
                ["bash", "-ec", command], cwd=folder, env=os.environ | env, capture_output=True, text=True
            )
            output = ended.stdout + ended.stderr
            assert ended.returncode == (3 if "is not a PDF" in output else 0), f"{command}\n{output}"
        assert not missing(shown, output), f"{command} did not print {missing(shown, output)}, but:\n{output}"
    return folder
