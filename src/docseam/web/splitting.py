"""The routes for programs: split now, or as a job."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Request, Response, UploadFile
from fastapi.responses import FileResponse, JSONResponse

from docseam.mailroom.champion import Loaded
from docseam.mailroom.stored import result_of
from docseam.runtime.files import write_json
from docseam.splitting.batch.inputs import Listed
from docseam.splitting.opening import Container
from docseam.splitting.result import Refusal, Result
from docseam.splitting.spreading import outcomes_of, spread_among
from docseam.web.archives import Asked, Packing, Posted
from docseam.web.limits import busy
from docseam.web.schemas import PROBLEMS, ZIP, Health, Job, Members, Model, Password, Split
from docseam.web.service import Scratch, Served, Service

router = APIRouter(tags=["splitting"], responses=PROBLEMS)
RESULT = "result.json"


@router.get("/healthz")
def health(service: Served) -> Health:
    """Return whether the server is up, and with which model. This needs no token."""
    loaded = service.champion.current()
    return Health(model=Model(name=loaded.name, id=loaded.id) if loaded else None)


@router.post("/v1/split", response_model=Split | Members)
async def split(service: Served, file: UploadFile, password: Password = None) -> Response:
    """Return the documents in a PDF or an image, or in each file of a ZIP archive or an e-mail."""

    def answer() -> Response:  # Scratch would take two more turns in a thread, which small files notice
        with TemporaryDirectory(dir=service.scratch) as scratch:
            return _split(service, file, password, Path(scratch), None)

    return await to_thread.run_sync(answer, limiter=service.turns)


@router.post("/v1/split/parts", response_class=FileResponse, responses=ZIP)
async def split_into_parts(
    service: Served, scratch: Scratch, packing: Posted, file: UploadFile, password: Password = None
) -> Response:
    """Split a file, and return a ZIP of its parts with `result.json`."""
    return await to_thread.run_sync(_split, service, file, password, scratch, packing, limiter=service.turns)


@router.post("/v1/jobs", status_code=202)
def start_job(
    service: Served, request: Request, response: Response, file: UploadFile, password: Password = None
) -> Job:
    """Return a job that splits a long file in the background. It outlives a restart, and is kept for a day."""
    _loaded(service)
    if sum(job["status"] == "waiting" for job in service.store.listed("job")) >= request.app.state.limits.waiting:
        raise busy()
    id, _ = service.intake.add(file.file, file.filename or "file", "job", password)
    response.headers["Location"] = f"/v1/jobs/{id}"
    return job(service, id)


@router.get("/v1/jobs/{id}")
def job(service: Served, id: str) -> Job:
    """Return a job's progress, and then its result."""
    progress = service.intake.progress.get(id)  # first: it is dropped only after the outcome is stored
    bundle = service.store.get(id, "job")
    status = {"ready": "ok", "waiting": "running" if progress else "waiting"}.get(bundle.status, bundle.status)
    done, pages = progress if progress and status == "running" else (bundle.pages, bundle.pages)
    result = result_of(bundle).to_json() if status == "ok" else None
    head = {"id": id, "file": bundle.name, "status": status, "error": bundle.error}
    return Job.model_validate(head | {"pages_done": done, "pages": pages, "result": result})


@router.get("/v1/jobs/{id}/parts", response_class=FileResponse, responses=ZIP)
async def job_parts(service: Served, scratch: Scratch, packing: Asked, id: str) -> Response:
    """Return a ZIP of a finished job's parts, with `result.json`."""

    def pack() -> Response:
        bundle, folder = service.store.get(id, "job"), scratch / "parts"
        result = service.intake.write(bundle, packing.into(folder, bundle.name))
        write_json(folder / RESULT, result.to_json())
        return packing.zipped(folder, bundle.name, [result])

    return await to_thread.run_sync(pack, limiter=service.turns)


@router.delete("/v1/jobs/{id}", status_code=204)
def delete_job(service: Served, id: str) -> None:
    """Stop a job, and delete its file and result."""
    service.intake.remove(service.store.get(id, "job").id)


def _split(
    service: Service, file: UploadFile, password: str | None, scratch: Path, packing: Packing | None
) -> Response:
    loaded, name, folder = _loaded(service), file.filename or "file", scratch / "parts"
    with (upload := scratch / "upload").open("wb") as copy:
        shutil.copyfileobj(file.file, copy)

    def work(listed: Listed, spread: int) -> Result | Container:
        output = packing.into(folder / listed.place, listed.member.name if listed.member else name) if packing else None
        found = loaded.splitter.split_one(listed, password or service.password, output, spread)
        if isinstance(found, Container):
            return found
        service.champion.record(loaded, found)
        return found.under(listed.place) if packing else found

    spread = spread_among(service.workers, service.turns.borrowed_tokens)
    outcomes = outcomes_of(service.workers, work, Listed(upload, Path()), spread)
    outcomes = [replace(outcome, file=name + outcome.file.removeprefix(str(upload))) for outcome in outcomes]
    answer = outcomes[0].to_json() if outcomes[0].file == name else _members(name, outcomes)
    if answer["status"] == "refused" or not packing:
        return JSONResponse(answer, 422 if answer["status"] == "refused" else 200)
    write_json(folder / RESULT, answer)
    return packing.zipped(folder, name, outcomes)


def _members(name: str, outcomes: list[Result | Refusal]) -> dict[str, Any]:
    members = {"members": [outcome.to_json() for outcome in outcomes]}
    if all(isinstance(outcome, Refusal) for outcome in outcomes):
        return Refusal(name, "holds no file that can be split: `members` gives each cause").to_json() | members
    return {"file": name, "status": "ok"} | members


def _loaded(service: Service) -> Loaded:
    loaded = service.champion.current()
    if not loaded:
        raise HTTPException(503, "no model could be loaded: see the server's log")
    return loaded
