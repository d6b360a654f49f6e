"""The routes for programs: split now, or as a job."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Form, HTTPException, Request, Response, UploadFile
from fastapi.responses import FileResponse, JSONResponse

from docseam.errors import InputRefused
from docseam.mailroom.champion import Loaded
from docseam.mailroom.store import Bundle
from docseam.runtime.files import write_json
from docseam.splitting.result import Refusal
from docseam.web.archives import write_stored, zipped
from docseam.web.limits import busy
from docseam.web.schemas import PROBLEMS, ZIP, Health, Job, Model, Split
from docseam.web.service import Scratch, Served, Service

router = APIRouter(tags=["splitting"], responses=PROBLEMS)
Password = Annotated[str | None, Form(description="For an encrypted PDF. It is never stored.")]
RESULT = "result.json"


@router.get("/healthz")
def health(service: Served) -> Health:
    """Whether the server is up, and with which model. Needs no token."""
    loaded = service.champion.current()
    return Health(model=Model(name=loaded.name, id=loaded.id) if loaded else None)


@router.post("/v1/split", response_model=Split)
async def split(service: Served, file: UploadFile, password: Password = None) -> Response:
    """Find the documents in a PDF, TIFF, JPEG or PNG file."""

    def answer() -> Response:  # Scratch would take two more turns in a thread, which small files notice
        with TemporaryDirectory(prefix="docseam-") as scratch:
            return _split(service, file, password, Path(scratch), False)

    return await to_thread.run_sync(answer, limiter=service.turns)


@router.post("/v1/split/parts", response_class=FileResponse, responses=ZIP)
async def split_into_parts(service: Served, scratch: Scratch, file: UploadFile, password: Password = None) -> Response:
    """Split a file, and return a ZIP of its parts with `result.json`."""
    return await to_thread.run_sync(_split, service, file, password, scratch, True, limiter=service.turns)


@router.post("/v1/jobs", status_code=202)
def start_job(
    service: Served, request: Request, response: Response, file: UploadFile, password: Password = None
) -> Job:
    """Split a long file in the background. The job outlives a restart, and is kept for a day."""
    _loaded(service)
    if sum(job["status"] == "waiting" for job in service.store.listed("job")) >= request.app.state.limits.waiting:
        raise busy()
    id, _ = service.intake.add(file.file, file.filename or "file", "job", password)
    response.headers["Location"] = f"/v1/jobs/{id}"
    return job(service, id)


@router.get("/v1/jobs/{id}")
def job(service: Served, id: str) -> Job:
    """A job's progress, and then its result."""
    progress = service.intake.progress.get(id)  # first: it is dropped only after the outcome is stored
    bundle = service.store.get(id, "job")
    status = {"ready": "ok", "waiting": "running" if progress else "waiting"}.get(bundle.status, bundle.status)
    done, pages = progress if progress and status == "running" else (bundle.pages, bundle.pages)
    result = _result(bundle) if status == "ok" else None
    head = {"id": id, "file": bundle.name, "status": status, "error": bundle.error}
    return Job.model_validate(head | {"pages_done": done, "pages": pages, "result": result})


@router.get("/v1/jobs/{id}/parts", response_class=FileResponse, responses=ZIP)
async def job_parts(service: Served, scratch: Scratch, id: str) -> Response:
    """A ZIP of a finished job's parts, with `result.json`."""

    def pack() -> Response:
        bundle, folder = service.store.get(id, "job"), scratch / "parts"
        parts, warnings = write_stored(service, bundle, folder)
        documents = [document | {"path": part.name} for document, part in zip(bundle.suggested, parts, strict=True)]
        write_json(folder / RESULT, _result(bundle) | {"warnings": warnings, "documents": documents})
        return zipped(folder, bundle.name)

    return await to_thread.run_sync(pack, limiter=service.turns)


@router.delete("/v1/jobs/{id}", status_code=204)
def delete_job(service: Served, id: str) -> None:
    """Stop a job, and delete its file and result."""
    service.intake.remove(service.store.get(id, "job").id)


def _split(service: Service, file: UploadFile, password: str | None, scratch: Path, as_zip: bool) -> Response:
    loaded, name, folder = _loaded(service), file.filename or "file", scratch / "parts"
    with (scratch / "upload").open("wb") as copy:
        shutil.copyfileobj(file.file, copy)
    try:
        result = loaded.splitter.split(
            copy.name,
            password or service.password,
            parts_folder=folder if as_zip else None,
            among=service.turns.borrowed_tokens,
        )
    except InputRefused as error:
        return JSONResponse(Refusal(name, str(error)).to_json(), 422)
    service.champion.record(loaded, result)
    if not as_zip:
        return JSONResponse(result.to_json() | {"file": name})
    write_json(folder / RESULT, result.written(Path(), ()).to_json() | {"file": name})
    return zipped(folder, name)


def _loaded(service: Service) -> Loaded:
    loaded = service.champion.current()
    if not loaded:
        raise HTTPException(503, "there is no model yet: run `docseam train`, or start the server with --model REF")
    return loaded


def _result(bundle: Bundle) -> dict[str, Any]:
    head = {"file": bundle.name, "status": "ok", "pages": bundle.pages}
    return head | {"warnings": bundle.warnings, "documents": bundle.suggested}
