"""Keeps scheduled flows going through a restart of the Prefect server."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import httpx
from filelock import FileLock, Timeout
from prefect import get_client, serve
from prefect.settings import get_current_settings

from docseam.runtime.files import digest
from docseam.workspace.paths import Workspace


def keep_serving(deployments: Sequence[Any]) -> None:
    """Run the deployments until stopped. Prefect's own runner ends after three polls that get no answer."""
    while True:
        try:
            serve(*deployments)
            return
        except Exception as error:
            if isinstance(error, httpx.HTTPStatusError) and error.response.is_client_error:  # waiting will not help
                raise
            print(f"Lost Prefect's server ({error!r}). The flows go on when it answers.", file=sys.stderr, flush=True)
        _wait_for_server()


def _wait_for_server() -> None:
    while True:
        time.sleep(get_current_settings().runner.poll_frequency)
        with get_client(sync_client=True) as client:
            if client.api_healthcheck() is None:
                return


@contextmanager
def turn(workspace: Workspace, job: str) -> Iterator[bool]:
    """Yield whether no other run is doing this job, and keep others from it meanwhile.

    A deployment's concurrency limit would not do: a server that restarts during a run never gets the slot back.
    """
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(workspace.private / f"{digest(job)[:16]}.lock", timeout=0))
            mine = True
        except Timeout:
            mine = False
        yield mine
