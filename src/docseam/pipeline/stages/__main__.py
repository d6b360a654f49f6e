"""What DVC starts for each stage. Without a stage's name, it is the process that `docseam train` forks them from."""

import os
import signal
import sys
from importlib import import_module

from docseam.errors import DocseamError
from docseam.pipeline import forking
from docseam.runtime.files import write_json
from docseam.runtime.imports import quickly
from docseam.runtime.processes import die_with_parent
from docseam.workspace.paths import FAILURE, Workspace
from docseam.workspace.settings import params_of


def run_stage(name: str, *arguments: str) -> int:
    die_with_parent()
    try:
        with quickly():
            params = params_of(Workspace())
            stage = import_module(f"docseam.pipeline.stages.{name}")
        counts = stage.run(params, *arguments)
    except (DocseamError, OSError) as error:
        status = getattr(error, "exit_status", 1)
        print(f"{name}: {error}", file=sys.stderr)
        write_json(FAILURE, {"status": status, "message": str(error)})  # DVC would turn every status into 255
        return status
    print(f"{' '.join([name, *arguments])}: {counts}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    if int(os.environ.get("DOCSEAM_PARENT", os.getppid())) != os.getppid():  # killed while Python was starting
        sys.exit(1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.argv[1:]:
        sys.exit(run_stage(*sys.argv[1:]))
    die_with_parent()
    forking.serve(run_stage)
