"""The review page and the HTTP API."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from docseam.cli import options
from docseam.cli.common import one_thread, password_from
from docseam.errors import UsageError

if TYPE_CHECKING:
    import socket

SHORTEST_TOKEN = 16


@click.command()
@options.workspace
@options.model
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Any but a loopback address needs DOCSEAM_TOKEN.")
@options.workers
@click.option("--max-upload", type=options.POSITIVE, default=1000, metavar="MB", help="A larger upload gets 413.")
@click.option("--max-waiting", type=options.POSITIVE, default=64, metavar="N", help="More uploads, or jobs, get 429.")
@options.password_file
@click.option(
    "--inbox", type=options.PATH, metavar="DIR", help="Split what arrives in this folder, and deliver the parts."
)
@click.option("--out", type=options.FOLDER, metavar="DIR", help="Where parts are delivered. [default: WORKSPACE/out]")
@click.option(
    "--quiet-seconds",
    type=options.Amount(min=0),
    default=5,
    metavar="N",
    help="How long a new file, or an acceptance, must stay the same.",
)
@options.parts
def serve(
    workspace: Path,
    model: str | None,
    port: int,
    host: str,
    workers: int | None,
    max_upload: int,
    max_waiting: int,
    password_file: Path | None,
    inbox: Path | None,
    out: Path | None,
    quiet_seconds: float,
    index: Path | None,
    **parts: Any,
) -> None:
    """Review and correct splits in a browser, split files over HTTP, and run a mailroom."""
    one_thread()
    import logging

    import uvicorn

    from docseam.mailroom.inbox import Inbox
    from docseam.mailroom.outbox import Outbox
    from docseam.models.model import GENERAL
    from docseam.parts.options import PartOptions
    from docseam.web.app import create_app
    from docseam.web.guard import is_loopback
    from docseam.web.limits import Limits
    from docseam.web.service import Service
    from docseam.workspace.finding import is_mistyped
    from docseam.workspace.paths import Workspace

    token = os.environ.get("DOCSEAM_TOKEN", "").strip() or None
    if len(token or "") < SHORTEST_TOKEN and (token or not is_loopback(host)):
        raise UsageError(
            f"listening beyond this machine needs a token, and a token needs {SHORTEST_TOKEN} characters or more: "
            "set DOCSEAM_TOKEN, for example to the output of `openssl rand -hex 16`"
        )
    logging.basicConfig(format="%(message)s")
    logging.getLogger("docseam").setLevel(logging.INFO)
    password, wanted = password_from(password_file), PartOptions(**parts)
    if not inbox and (out or index):
        raise UsageError("--out and --index are for the parts of an inbox: add --inbox DIR")
    if not model and is_mistyped(Workspace(workspace)):
        print(f"{workspace} is no workspace yet, so it starts with the {GENERAL} model.", file=sys.stderr)
    outbox = Outbox(out or workspace / "out", workspace, wanted, index)
    watched = Inbox(inbox, outbox, password, quiet_seconds) if inbox else None
    service = Service(Workspace(workspace), model, workers, password, wanted, watched)
    with _listen(host, port) as listener:  # only now, so that no forked worker holds the port
        app = create_app(service, Limits(max_upload, max_waiting), token)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        print(f"Review at {address} and see the API at {address}/docs. Ctrl+C stops.", flush=True)
        # Without a token, a request's address says whose it is, so no header may replace it.
        config = uvicorn.Config(app, log_level="warning", ws="none", server_header=False, proxy_headers=bool(token))
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    import socket

    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"cannot listen there ({error.strerror}): choose another --port or --host") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small answer is held back for 40 ms
    return listener
