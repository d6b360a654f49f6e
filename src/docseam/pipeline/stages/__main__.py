"""What DVC starts for each stage."""

import os
import signal
import sys

from docseam.pipeline.running import run_stage
from docseam.pipeline.starter import handed_over
from docseam.runtime.processes import die_with_parent

if __name__ == "__main__":
    if int(os.environ.get("DOCSEAM_PARENT", os.getppid())) != os.getppid():  # killed while Python was starting
        sys.exit(1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    die_with_parent()
    if (status := handed_over(sys.argv[1:])) is None:
        status = run_stage(*sys.argv[1:])
    sys.exit(status)
