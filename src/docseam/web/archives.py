"""Sends parts as a ZIP."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal
from zipfile import ZipFile

from fastapi import Depends, Form, Query
from fastapi.responses import FileResponse

from docseam.mailroom.disk import disk_name
from docseam.parts.options import PartOptions
from docseam.splitting.result import Refusal, Result, indexing
from docseam.splitting.route import NewFolder
from docseam.web.service import Served

IndexKind = Literal["csv", "xlsx"]


@dataclass(frozen=True)
class Packing:
    options: PartOptions
    index: IndexKind | None

    def changed(self, index: IndexKind | None, **options: Any) -> Packing:
        """Return the same with those options that are given."""
        given = {key: value for key, value in options.items() if value not in (None, "")}
        return Packing(replace(self.options, **given), index or self.index)

    def into(self, folder: Path, name: str) -> NewFolder:
        """Return where the parts of the file with this name go."""
        return NewFolder(folder, Path(_stem(name)), self.options)

    def zipped(self, folder: Path, name: str, results: Iterable[Result | Refusal]) -> FileResponse:
        """Move the folder's files into a ZIP beside it, and return that. PDFs are compressed already."""
        with indexing(folder / f"index.{self.index}" if self.index else None) as add:
            for result in results:
                add(result)
        with ZipFile(path := folder.with_suffix(".zip"), "w") as archive:
            for file in sorted(filter(Path.is_file, folder.rglob("*"))):
                archive.write(file, file.relative_to(folder))
                file.unlink()
        return FileResponse(path, media_type="application/zip", filename=f"{_stem(name)}.zip")


def _stem(name: str) -> str:
    return Path(disk_name(name)).stem


async def _in_query(
    service: Served,
    searchable: Annotated[bool | None, Query(description="Add an invisible text layer to scanned pages.")] = None,
    upright: Annotated[bool | None, Query(description="Set turned pages upright.")] = None,
    drop_blanks: Annotated[bool | None, Query(description="Leave blank pages and separator sheets out.")] = None,
    name: Annotated[str | None, Query(description="A template for each part's path in the ZIP.")] = None,
    index: Annotated[IndexKind | None, Query(description="Add a table with a row for each part.")] = None,
) -> Packing:
    """An option that a request leaves out is as the server was started with."""
    return Packing(service.options, None).changed(
        index, searchable=searchable, upright=upright, drop_blanks=drop_blanks, name=name
    )


Asked = Annotated[Packing, Depends(_in_query)]


async def _in_form(
    asked: Asked,
    searchable: Annotated[bool | None, Form()] = None,
    upright: Annotated[bool | None, Form()] = None,
    drop_blanks: Annotated[bool | None, Form()] = None,
    name: Annotated[str | None, Form()] = None,
    index: Annotated[IndexKind | None, Form()] = None,
) -> Packing:
    """An option that is sent beside the file, and not in the address, must not be passed over."""
    return asked.changed(index, searchable=searchable, upright=upright, drop_blanks=drop_blanks, name=name)


Posted = Annotated[Packing, Depends(_in_form)]
