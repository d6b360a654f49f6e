"""Puts the web application together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from docseam.web import labelling, reviewing, splitting
from docseam.web.guard import Guard
from docseam.web.limits import Admission, Limits
from docseam.web.problems import explain_errors
from docseam.web.service import Service

STATIC = Path(__file__).parent / "static"


def create_app(service: Service, limits: Limits, token: str | None) -> FastAPI:
    """Return the application, which runs the service for as long as it is served."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.running():
            yield

    app = FastAPI(
        title="docseam",
        summary="Cuts bundles into their documents. Pages count from 1.",
        version=version("docseam"),
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own pages load scripts from a CDN
        redoc_url=None,
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],  # for the OpenAPI page; Guard checks
        form_limits={"max_files": 1, "max_fields": 12},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service, app.state.limits = service, limits
    app.add_middleware(Admission, limits)
    app.add_middleware(Guard, token)
    explain_errors(app)
    app.include_router(splitting.router)
    app.include_router(reviewing.router)
    app.include_router(labelling.router)
    app.get("/", include_in_schema=False)(lambda: FileResponse(STATIC / "index.html"))
    app.get("/docs", include_in_schema=False)(lambda: FileResponse(STATIC / "docs.html"))
    app.mount("/static", StaticFiles(directory=STATIC))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    return app
