"""Says what the hardware is, and times commands on it."""

import os
import platform
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from docseam.errors import DocseamError, InputRefused
from docseam.ocr.device import usable_gpu
from docseam.runtime.cores import usable_cores

LOOK_EVERY = 0.05  # seconds between looks at memory


class Run(NamedTuple):
    output: str
    seconds: float
    worker_bytes: int = 0  # the peak of the largest child process
    total_bytes: int = 0  # the peak of all together, with shared libraries counted for each


def hardware() -> dict[str, Any]:
    """Return what a reader of the figures must know of this machine."""
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    gpu = usable_gpu()
    if gpu:
        import torch

        gpu = torch.cuda.get_device_name(gpu)
    return {
        "processor": named[1] if named else platform.processor() or platform.machine(),
        "cores": usable_cores(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
        "gpu": gpu,
    }


def run_python(*arguments: object, watch: bool = False, env: dict[str, str] | None = None) -> Run:
    """Return the time of a new Python process. With `watch`, its memory is noted as well, at some cost."""
    command = [sys.executable, "-P", *map(str, arguments)]
    worker = total = 0
    start = time.perf_counter()
    with psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=env or os.environ, text=True, errors="replace"
    ) as process:
        while True:
            try:
                output, errors = process.communicate(timeout=LOOK_EVERY if watch else None)
                break
            except subprocess.TimeoutExpired:
                with suppress(psutil.NoSuchProcess):
                    sizes = [child.memory_info().rss for child in process.children(recursive=True)]
                    worker, total = max([worker, *sizes]), max(total, sum(sizes) + process.memory_info().rss)
    if process.returncode not in (0, InputRefused.exit_status):
        raise DocseamError(f"a timed command failed with status {process.returncode}:\n{errors.strip()[-1500:]}")
    return Run(output, time.perf_counter() - start, worker, total)
