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
from prefect import get_client, settings
from prefect.context import FlowRunContext
from sqlalchemy import URL
from sqlalchemy.schema import CreateIndex, CreateTable

from docseam.errors import DocseamError, UsageError
from docseam.runtime.imports import quickly


@contextmanager
def prefect_server(folder: Path) -> Iterator[None]:
    if FlowRunContext.get():  # a flow that calls this one has its server already
        yield
    elif settings.get_current_settings().api.url:
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise UsageError(f"Prefect's server does not answer ({error}): start it, or unset PREFECT_API_URL")
        yield
    else:
        with _temporary_server(folder):
            yield


@contextmanager
def _temporary_server(folder: Path) -> Iterator[None]:
    """Prefect's own way starts a process that outlives a killed run, and migrates a database that all runs share.

    This is the same application in a thread, with a new database for each run.
    """
    for old in folder.glob("prefect.db*"):
        old.unlink()
    database = URL.create("sqlite+aiosqlite", database=str(folder / "prefect.db"))
    for name in ("no_proxy", "NO_PROXY"):
        os.environ[name] = ",".join(filter(None, [os.environ.get(name), "127.0.0.1"]))
    listener = socket.create_server(("127.0.0.1", 0))
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
    changes: dict[Any, object] = {
        settings.PREFECT_API_URL: address,
        settings.PREFECT_API_DATABASE_CONNECTION_URL: database.render_as_string(),
        settings.PREFECT_API_DATABASE_MIGRATE_ON_START: False,
        settings.PREFECT_API_BLOCKS_REGISTER_ON_START: False,
        settings.PREFECT_UI_ENABLED: False,
    }
    with settings.temporary_settings(changes):
        with quickly():
            import uvicorn
            from prefect.server.api.server import create_app
            from prefect.server.database import provide_database_interface

            server = uvicorn.Server(uvicorn.Config(create_app(ephemeral=True), log_config=None, log_level="critical"))

        async def serve() -> None:
            with listener:
                await _create_tables(provide_database_interface())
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


async def _create_tables(database: Any) -> None:
    """In their final form at once: going through all the migrations takes longer than the rest of the start."""
    async with (await database.engine()).begin() as connection:
        for table in database.Base.metadata.tables.values():
            await connection.execute(CreateTable(table))
            for index in table.indexes:
                await connection.execute(CreateIndex(index, if_not_exists=True))  # some are declared twice


def _drain_clients() -> None:
    """Or they would go on trying to send their last events and logs after the server is gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()
