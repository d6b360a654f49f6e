"""The Prefect server that a flow reports to: the user's own, or a temporary one."""

import asyncio
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from pathlib import Path
from threading import Thread
from typing import Any

import httpx
from prefect import __version__, get_client, settings
from prefect.context import FlowRunContext
from sqlalchemy import URL

from docseam.errors import DocseamError, UsageError
from docseam.runtime.imports import quickly


@contextmanager
def prefect_server(folder: Path) -> Iterator[None]:
    """See to it that flows have a server. A temporary one keeps its database in `folder`."""
    if FlowRunContext.get():  # a flow that calls this one has its server already
        yield
    elif settings.get_current_settings().api.url:
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise UsageError(f"Prefect's server does not answer ({error}): start it, or unset PREFECT_API_URL")
        yield
    else:
        with _database_in(folder) as database, _temporary_server(database):
            yield


@contextmanager
def _database_in(folder: Path) -> Iterator[URL]:
    """Prefect takes seconds to set one up, so it is used again if this version last left it in good order."""
    in_order = folder / "prefect.version"
    if not in_order.exists() or in_order.read_text(encoding="utf-8") != __version__:
        for old in folder.glob("prefect.db*"):
            old.unlink()
    in_order.unlink(missing_ok=True)
    yield URL.create("sqlite+aiosqlite", database=str(folder / "prefect.db"))
    in_order.write_text(__version__, encoding="utf-8")


@contextmanager
def _temporary_server(database: URL) -> Iterator[None]:
    """Prefect's application in a thread: its ephemeral mode starts a process that outlives a killed run."""
    for name in ("no_proxy", "NO_PROXY"):
        os.environ[name] = ",".join(filter(None, [os.environ.get(name), "127.0.0.1"]))
    listener = socket.create_server(("127.0.0.1", 0))
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
    changes: dict[Any, object] = {
        settings.PREFECT_API_URL: address,
        settings.PREFECT_API_DATABASE_CONNECTION_URL: database.render_as_string(),
        settings.PREFECT_API_DATABASE_MIGRATE_ON_START: True,
        settings.PREFECT_API_BLOCKS_REGISTER_ON_START: False,
        settings.PREFECT_UI_ENABLED: False,
    }
    with settings.temporary_settings(changes):
        with quickly():
            import uvicorn
            from prefect.server.api.server import create_app

            server = uvicorn.Server(uvicorn.Config(create_app(ephemeral=True), log_config=None, log_level="critical"))

        async def serve() -> None:
            with listener:
                await server.serve([listener])

        thread = Thread(target=copy_context().run, args=(asyncio.run, serve()), daemon=True)
        thread.start()
        try:
            httpx.get(f"{address}/health", timeout=300).raise_for_status()
        except httpx.HTTPError as error:
            raise DocseamError(f"Prefect's temporary server did not start ({error}): set PREFECT_API_URL") from None
        try:
            yield
        finally:
            _drain_clients()
            server.should_exit = True
            thread.join(10)


def _drain_clients() -> None:
    """Or they would go on trying to send their last events and logs after the server is gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()
