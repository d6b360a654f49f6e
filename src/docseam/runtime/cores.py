"""Counts the cores that this process may use."""

import math
import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
# The files that hold a container's quota and its period, in version 2 and version 1 of Linux's control groups.
_LIMITS = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def usable_cores(cgroup: Path = CGROUP) -> int:
    """Return the number of cores, or a container's smaller quota: a worker for each of its host's would not fit."""
    cores = os.process_cpu_count() or 1
    for names in _LIMITS:
        with suppress(OSError, ValueError):  # no such file, or a quota of "max"
            quota, period = (int(word) for name in names for word in (cgroup / name).read_text().split())
            if quota > 0:
                return min(cores, math.ceil(quota / period))
    return cores
