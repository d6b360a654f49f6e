"""Each way to have a folder of inputs dealt with, from a cold start until the parts are there. For `growth.py`."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from serving import DOCSEAM, served

FLOWS = Path(__file__).resolve().parents[1] / "flows"
FLOW = f"import sys; sys.path.append({str(FLOWS)!r}); import deployments as flows\n"
CALL = """
import docseam, json, sys
with docseam.load("general") as splitter:
    results = list(splitter.split_all([sys.argv[1]], sys.argv[2], **json.loads(sys.argv[3])))
assert all(result.status == "ok" for result in results)
"""
CLIENTS, POLL_SECONDS = 4, 0.2
Options = dict[str, Any]


def run(*command: object) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def command(inputs: Path, work: Path, options: Options) -> None:
    run(*DOCSEAM, "split", inputs, "--workspace", work, "--out", work / "out", *_typed(options, work))


def python(inputs: Path, work: Path, options: Options) -> None:
    run(sys.executable, "-c", CALL, inputs, work / "out", json.dumps(_placed(options, work)))


def http(inputs: Path, work: Path, options: Options) -> None:
    with _client(work) as client:
        _post_all(client, "/v1/split/parts", inputs, options)


def job(inputs: Path, work: Path, options: Options) -> None:
    with _client(work) as client:
        for posted in _post_all(client, "/v1/jobs", inputs, {}):
            address = posted.headers["Location"]
            _until(lambda at=address: client.get(at).json()["status"] == "ok")
            client.get(f"{address}/parts", params=options)


def inbox(inputs: Path, work: Path, options: Options) -> None:
    """Whatever waits for review is accepted as it stands."""
    watching = "--inbox", str(inputs), "--out", str(work / "out"), "--quiet-seconds", "0"
    taken = [path.name for path in inputs.iterdir()]

    def delivered() -> bool:
        rows = [json.loads(path.read_bytes()) for path in work.glob("review/deliveries/*/_manifest/*.jsonl")]
        bundles = client.get("/v1/bundles").json()["bundles"]
        for address in (f"/v1/bundles/{row['id']}" for row in bundles if row["status"] == "ready"):
            found = client.get(address).json()
            client.put(address, json={key: found[key] for key in ("revision", "documents")} | {"accepted": True})
        return sum(row["status"] == "taken" for row in rows) == len(taken) and all(
            row["delivery"] == "done" for row in bundles
        )

    with _client(work, *watching, *_typed(options, work)) as client:
        _until(delivered)


def flow(inputs: Path, work: Path, _: Options) -> None:
    run(sys.executable, "-c", f"{FLOW}flows.watch(*sys.argv[1:], 0)", work, inputs, work / "out")


def groups(inputs: Path, work: Path, _: Options) -> None:
    """Uploads the files, has them grouped, and names each group."""
    with _client(work) as client:
        _post_all(client, "/v1/bundles", inputs, {})
        _until(lambda: all(row["status"] == "ready" for row in client.get("/v1/bundles").json()["bundles"]))
        while (found := client.get("/v1/groups", params={"whole": True}).json())["unread"]:
            pass  # each request reads for some seconds
        for number, group in enumerate(found["groups"]):
            places = [{key: member[key] for key in ("id", "first_page", "last_page")} for member in group]
            client.post("/v1/groups/name", json={"documents": places, "type": f"type {number}"})


def validate(inputs: Path, *_: object) -> None:
    run(*DOCSEAM, "validate", inputs)


@contextmanager
def prefect(folder: Path) -> Iterator[str]:
    """Yield the address of a Prefect server, which deployments also find running, and have flows report to it."""
    from prefect.settings import get_current_settings

    from docseam.pipeline.orchestrator import prefect_server

    with prefect_server(folder):
        os.environ["PREFECT_API_URL"] = address = get_current_settings().api.url
        yield address


def _placed(options: Options, work: Path) -> Options:
    return options | ({"index": str(work / f"index.{options['index']}")} if "index" in options else {})


def _typed(options: Options, work: Path) -> list[str]:
    flags = {f"--{key.replace('_', '-')}": value for key, value in _placed(options, work).items()}
    return [flag if value is True else f"{flag}={value}" for flag, value in flags.items()]


@contextmanager
def _client(work: Path, *options: str) -> Iterator[httpx.Client]:
    hooks = {"response": [httpx.Response.raise_for_status]}
    with (
        served(["--workspace", str(work), *options], subprocess.DEVNULL) as address,
        httpx.Client(base_url=address, timeout=None, trust_env=False, event_hooks=hooks) as client,
    ):
        yield client


def _post_all(client: httpx.Client, route: str, inputs: Path, options: Options) -> list[httpx.Response]:
    def post(path: Path) -> httpx.Response:
        return client.post(route, params=options, files={"file": (path.name, path.read_bytes())})

    with ThreadPoolExecutor(CLIENTS) as threads:
        return list(threads.map(post, sorted(inputs.iterdir())))


def _until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 3600
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("the server did not finish")
        time.sleep(POLL_SECONDS)
