"""MLflow's server, for the user who started it. Anyone who reached it could read the runs and replace the champion."""

from mlflow.server.fastapi_app import create_fastapi_app
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from docseam.runtime.peers import is_other_user


def own_app() -> ASGIApp:
    """Return the application that `mlflow server --app-name docseam` runs."""
    app, refusal = create_fastapi_app(), PlainTextResponse("this server answers only the user who started it", 403)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        refused = scope["type"] != "lifespan" and is_other_user(scope["client"], scope["server"])
        await (refusal if refused else app)(scope, receive, send)

    return guarded
