"""Puts an upload in the review queue: the file itself, or each file inside it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

from docseam.mailroom.intake import Intake
from docseam.runtime.workers import Workers
from docseam.splitting.containers import HEAD_BYTES, reader_for
from docseam.splitting.opening import Container, InputFile, open_input, using


class Queued(NamedTuple):
    id: str | None  # none if it was refused at once
    name: str
    new: bool = False
    error: str | None = None


def queue_upload(
    intake: Intake, workers: Workers, scratch: Path, content: BinaryIO, name: str, password: str | None
) -> list[Queued]:
    """Return what became of each file, or raise InputRefused if a container cannot be unpacked."""

    def add(file: BinaryIO, shown: str) -> Queued:
        id, new = intake.add(file, shown, "review", password)
        return Queued(id, shown, new)

    packed = reader_for(content.read(HEAD_BYTES))
    content.seek(0)
    if not packed:
        return [add(content, name)]
    with TemporaryDirectory(dir=scratch) as own:
        with Path(own, "upload").open("wb") as copy:
            shutil.copyfileobj(content, copy)
        container = open_input(workers, InputFile(Path(copy.name)), password)
    queued = []
    with using(workers, container):
        for member in container.members if isinstance(container, Container) else ():
            if member.problem:
                queued.append(Queued(None, f"{name}/{member.name}", error=str(member.problem)))
                continue
            with member.unpacked.open("rb") as file:
                queued.append(add(file, f"{name}/{member.name}"))
    return queued
