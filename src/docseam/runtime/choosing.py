"""Chooses between this machine and a cluster."""

import os

from docseam.errors import require_extra
from docseam.runtime.workers import Workers


def workers_at(cluster: str | None = None, count: int | None = None) -> Workers:
    """Return the Dask cluster whose scheduler has this address, or that in DOCSEAM_CLUSTER; or else this machine."""
    if not (cluster := cluster or os.environ.get("DOCSEAM_CLUSTER")):
        return Workers(count)
    require_extra("cluster", "distributed")
    from docseam.runtime.cluster import Cluster

    return Cluster(cluster, count)
