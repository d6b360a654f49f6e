"""Sends parts as a ZIP."""

from pathlib import Path
from zipfile import ZipFile

from fastapi.responses import FileResponse

from docseam.mailroom.disk import disk_name
from docseam.mailroom.store import Bundle
from docseam.parts.part import Part, part_name, write_parts
from docseam.web.service import Service


def write_stored(service: Service, bundle: Bundle, folder: Path) -> tuple[list[Part], list[str]]:
    """Write a stored bundle's parts to a new folder. Also returns all warnings about them."""
    source, spans = service.intake.source(bundle), bundle.spans()
    parts = [Part(first, last, part_name(n, len(spans), kind)) for n, (first, last, kind) in enumerate(spans, 1)]
    folder.mkdir()
    warnings = service.workers.submit(write_parts, source, parts, folder, pages=bundle.pages).result()
    return parts, [*bundle.warnings, *warnings]


def zipped(folder: Path, name: str) -> FileResponse:
    """Moves the folder's files into a ZIP beside it. PDFs are compressed already, so it only stores."""
    path = folder.with_suffix(".zip")
    with ZipFile(path, "w") as archive:
        for file in sorted(folder.iterdir()):
            archive.write(file, file.name)
            file.unlink()
    return FileResponse(path, media_type="application/zip", filename=f"{Path(disk_name(name)).stem}.zip")
