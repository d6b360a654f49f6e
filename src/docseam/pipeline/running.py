"""Runs one stage in this process. It imports little until then, since most stages are handed to the starter."""

import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType

from docseam.errors import DocseamError
from docseam.runtime.imports import quickly


def module_of(name: str) -> ModuleType:
    """Return a stage's module."""
    with quickly():
        return import_module(f"docseam.pipeline.stages.{name}")


def run_stage(name: str, *arguments: str) -> int:
    """Return the exit status of a stage, which has said what went in and out, or what went wrong."""
    with quickly():
        from docseam.pipeline.mishaps import full_disk_named
        from docseam.runtime.files import write_json
        from docseam.workspace.paths import FAILURE, Workspace
        from docseam.workspace.settings import params_of
    try:
        with full_disk_named(Workspace()):
            counts = module_of(name).run(params_of(Workspace()), *arguments)
    except (DocseamError, OSError) as error:
        status = getattr(error, "exit_status", 1)
        print(f"{name}: {error}", file=sys.stderr)
        with suppress(OSError):  # the disk may be full
            write_json(FAILURE, {"status": status, "message": str(error)})  # DVC would turn every status into 255
        return status
    print(f"{' '.join([name, *arguments])}: {counts}", file=sys.stderr)
    return 0
