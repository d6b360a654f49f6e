"""Gives a flow run a Dask cluster through prefect-dask, which can start one and stop it afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docseam.errors import UsageError, require_extra
from docseam.pipeline.environment import environment

Settings = dict[str, Any]  # the arguments of a DaskTaskRunner


def dask_runner(settings: Settings) -> Any:
    """Return the DaskTaskRunner of these settings, not yet started."""
    require_extra("train", "prefect_dask")
    from prefect_dask import DaskTaskRunner

    try:
        if not settings.keys() & {"address", "cluster_class"}:
            raise ValueError("give an address or a cluster_class")
        return DaskTaskRunner(**settings)
    except (AttributeError, ImportError, TypeError, ValueError) as error:
        raise UsageError(f"the Dask settings are not those of prefect-dask's DaskTaskRunner: {error}") from None


@contextmanager
def on_dask(settings: Settings | None) -> Iterator[None]:
    """Have pages read on that cluster meanwhile, in docseam's own tasks: Prefect would keep a record of each."""
    if settings is None:
        yield
        return
    with dask_runner(settings) as runner, environment(DOCSEAM_CLUSTER=runner.client.scheduler.address):
        yield
