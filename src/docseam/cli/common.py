"""Checks and output that several subcommands share."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from docseam.errors import CheckFailed, InputRefused, UsageError, require_extra

Line = dict[str, Any]


def require_training() -> None:
    """Raise UsageError unless the `train` extra is installed."""
    require_extra("train", "prefect", "dvc", "mlflow", "great_expectations", "lightning")


def one_thread() -> None:
    """Keep numpy to one thread, before it loads: more would cost start-up time, and bar forking the workers."""
    from docseam.runtime.processes import ONE_THREAD

    os.environ.update(ONE_THREAD)


def password_from(file: Path | None) -> str | None:
    """Return the password in the file, or else that in DOCSEAM_PASSWORD."""
    if file is None:
        return os.environ.get("DOCSEAM_PASSWORD")
    try:
        return file.read_text(encoding="utf-8-sig").rstrip("\n")
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text") from None


def report(lines: Iterable[Line], as_json: bool, describe: Callable[[Line], str]) -> None:
    """Print each input's result as it comes, and exit with the status of the worst."""
    status = 0
    for line in lines:
        if line["status"] == "refused":
            print(_printable(f"{line['file']} {line['error']}"), file=sys.stderr)
        if as_json:
            print(json.dumps(line), flush=True)
        elif line["status"] != "refused":
            print(_printable(describe(line)), flush=True)
        if line["status"] == "failed":
            status = CheckFailed.exit_status
        elif line["status"] == "refused" or line.get("unreadable"):
            status = max(status, InputRefused.exit_status)
    if status:
        sys.exit(status)


def _printable(text: str) -> str:
    """File names and page text must not drive the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "\ufffd" for letter in text)
