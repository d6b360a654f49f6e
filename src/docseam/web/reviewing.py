"""The routes behind the review page."""

from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Response, UploadFile
from fastapi.responses import FileResponse

from docseam.mailroom.first_pages import propose
from docseam.mailroom.store import Missing
from docseam.mailroom.stored import opening_page, under_new_names
from docseam.mailroom.uploads import queue_upload
from docseam.runtime.files import write_text
from docseam.web.archives import Asked
from docseam.web.pictures import Size, picture
from docseam.web.schemas import PROBLEMS, ZIP, Added, Decision, Details, Password, Proposed, Queue, Saved, Unlocking
from docseam.web.service import Scratch, Served, Service

router = APIRouter(prefix="/v1/bundles", tags=["reviewing"], responses=PROBLEMS)


@router.get("")
def queue(service: Served) -> Queue:
    """Return every bundle, the least certain first."""
    loaded, rows = service.champion.current(), service.store.listed("review")
    for row in rows:
        row["pages_done"], row["pages"] = service.intake.progress.get(row["id"], (0, row["pages"]))
    model = {"name": loaded.name, "id": loaded.id} if loaded else None
    outdated, troubles = len(_outdated(service, rows)), service.mailroom.troubles if service.mailroom else []
    return Queue.model_validate({"model": model, "outdated": outdated, "bundles": rows, "troubles": troubles})


@router.post("", status_code=202)
def add_bundle(service: Served, file: UploadFile, password: Password = None) -> Added:
    """Put a file in the queue, or each file of a ZIP archive or an e-mail, and return what became of each."""
    name, password = file.filename or "file", password or service.password
    files = queue_upload(service.intake, service.workers, service.scratch, file.file, name, password)
    first, new = next((one.id for one in files if one.id), None), any(one.new for one in files)
    return Added.model_validate({"id": first, "new": new, "files": [one._asdict() for one in files]})


@router.post("/split-again", status_code=204)
def split_again(service: Served) -> None:
    """Let the current model split the bundles that nobody has touched."""
    service.intake.split_again(_outdated(service, service.store.listed("review")))


@router.get("/{id}")
def bundle(service: Served, id: str) -> Details:
    """Return a bundle's documents, as suggested and as decided."""
    found, types = service.store.get(id, "review"), service.types
    lacking = service.intake.lacks_password(found)
    return Details(**vars(found), types=types.names(), renamed=types.former(), lacks_password=lacking)


@router.put("/{id}", max_body_size=32 * 10**6)
def decide(service: Served, id: str, decision: Decision) -> Saved:
    """Save cuts and types, and return the new revision. An accepted bundle teaches. 409 if it is stale."""
    return Saved(revision=service.decisions.save(id, **decision.model_dump()))


@router.get("/{id}/type")
def proposal(service: Served, id: str, first_page: int, last_page: int) -> Proposed:
    """Return the model's type for these pages, taken as one document."""
    source = service.intake.source(found := service.store.get(id, "review"))
    if not 1 <= first_page <= last_page <= source.pages:
        raise Missing(f"there are no pages {first_page} to {last_page}: the bundle has {source.pages}")
    first = opening_page(found)(first_page, last_page)
    proposed = propose(service.painters, service.intake.model(), source, first, last_page)
    return Proposed(**under_new_names(proposed._asdict(), service.types.former()))


@router.post("/{id}/password", status_code=204)
def unlock(service: Served, id: str, given: Unlocking) -> None:
    """Give a locked bundle's password, which is never stored. 422 if it is wrong."""
    service.intake.unlock(id, given.password)


@router.delete("/{id}", status_code=204)
def remove_bundle(service: Served, id: str, revision: int) -> None:
    """Delete a bundle with its decisions, also from the training source."""
    service.decisions.remove(id, revision)
    service.intake.forget(id)


@router.get("/{id}/pages/{page}", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def page_picture(service: Served, id: str, page: int, size: Size = "small") -> Response:
    """Return a page as a JPEG."""
    source = service.intake.source(service.store.get(id, "review"))
    if not 1 <= page <= source.pages:
        raise Missing(f"there is no page {page}: the bundle has {source.pages}")
    jpeg = service.painters.submit(picture, source, page, size).result()
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600, immutable"})


@router.get("/{id}/parts", response_class=FileResponse, responses=ZIP)
async def bundle_parts(service: Served, scratch: Scratch, packing: Asked, id: str) -> Response:
    """Return a ZIP of the parts as decided so far, with `warnings.txt` if there are any."""

    def pack() -> Response:
        found, folder = service.store.get(id, "review"), scratch / "parts"
        result = service.intake.write(found, packing.into(folder, found.name))
        if result.warnings:
            write_text(folder / "warnings.txt", "".join(f"{warning}\n" for warning in result.warnings))
        return packing.zipped(folder, found.name, [result])

    return await to_thread.run_sync(pack, limiter=service.turns)


def _outdated(service: Service, rows: list[dict[str, Any]]) -> list[str]:
    loaded = service.champion.current()
    untouched = (row for row in rows if row["status"] == "ready" and not row["touched"])
    return [row["id"] for row in untouched if loaded and row["model"] != loaded.id]
