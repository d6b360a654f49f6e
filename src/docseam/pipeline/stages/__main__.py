"""What DVC starts for each stage."""

import os
import signal
import sys
from contextlib import suppress
from importlib import import_module

from docseam.errors import DocseamError
from docseam.pipeline.mishaps import full_disk_named
from docseam.runtime.files import write_json
from docseam.runtime.imports import quickly
from docseam.runtime.processes import die_with_parent
from docseam.workspace.paths import FAILURE, Workspace


def run_stage(name: str, *arguments: str) -> int:
    """Return the exit status of a stage, which has said what went in and out, or what went wrong."""
    try:
        with full_disk_named(Workspace()):
            with quickly():
                from docseam.workspace.settings import params_of

                params = params_of(Workspace())
                stage = import_module(f"docseam.pipeline.stages.{name}")
            counts = stage.run(params, *arguments)
    except (DocseamError, OSError) as error:
        status = getattr(error, "exit_status", 1)
        print(f"{name}: {error}", file=sys.stderr)
        with suppress(OSError):  # the disk may be full
            write_json(FAILURE, {"status": status, "message": str(error)})  # DVC would turn every status into 255
        return status
    print(f"{' '.join([name, *arguments])}: {counts}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    if int(os.environ.get("DOCSEAM_PARENT", os.getppid())) != os.getppid():  # killed while Python was starting
        sys.exit(1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    die_with_parent()
    sys.exit(run_stage(*sys.argv[1:]))
