"""The routes for labelling an archive: groups of look-alikes, the list of types, and training."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from docseam.mailroom.decisions import Change, Place
from docseam.mailroom.groups import Member
from docseam.mailroom.store import Conflict
from docseam.mailroom.trainer import Progress
from docseam.mailroom.type_list import Counted
from docseam.web.schemas import PROBLEMS, Renamed, Starts, TypeName
from docseam.web.service import Served

router = APIRouter(prefix="/v1", tags=["labelling"], responses=PROBLEMS)


class Grouped(BaseModel):
    untyped: int = Field(description="How many documents have no type.")
    unread: int = Field(description="First pages still to be read. Until this and `splitting` are 0, ask again.")
    splitting: int = Field(description="Files still to be split.")
    groups: list[list[Member]] = Field(description="The largest first, and in each the most typical document.")
    odd: list[Member]


class Naming(BaseModel):
    documents: list[Place]
    type: TypeName


class Version(BaseModel):
    documents: Starts
    status: Literal["ready", "accepted"]
    touched: bool


class Changed(BaseModel):
    id: str
    before: Version
    after: Version


class Types(BaseModel):
    types: list[Counted]
    renamed: Renamed


class Renaming(BaseModel):
    old: TypeName
    new: TypeName


@router.get("/groups")
def groups(service: Served, whole: bool = False) -> Grouped:
    """Return the untyped documents in groups. With `whole`, a file that nobody has touched is one document."""
    return Grouped(**service.groups.find(whole)._asdict())


@router.post("/groups/name")
def name(service: Served, naming: Naming) -> list[Changed]:
    """Make these untyped documents labels of one type, and return what that changed. 409 if one is stale."""
    return [Changed.model_validate(change) for change in service.decisions.name(naming.documents, naming.type)]


@router.post("/groups/undo", status_code=204)
def undo(service: Served, changes: list[Changed]) -> None:
    """Take back what naming returned."""
    service.decisions.undo(
        [Change(id=one.id, before=one.before.model_dump(), after=one.after.model_dump()) for one in changes]
    )


@router.get("/types")
def types(service: Served) -> Types:
    """Return each type, with its number of examples and whether the model has learnt it."""
    return Types(types=service.types.listed(), renamed=service.types.former())


@router.post("/types/rename", status_code=204)
def rename(service: Served, renaming: Renaming) -> None:
    """Rename a type, or merge it into another."""
    if service.trainer.progress.status == "running":
        raise Conflict("types cannot be renamed while training runs: wait for it, or stop it")
    service.types.rename(renaming.old, renaming.new)


@router.get("/training")
def training(service: Served) -> Progress:
    """Return how the run that was started here goes, or how it ended."""
    return service.trainer.progress


@router.post("/training", status_code=204)
def train(service: Served) -> None:
    """Start `docseam train`, unless it is running."""
    if not service.workspace.params.exists() and not service.reviewed.labels.exists():
        raise Conflict("there is nothing to learn from yet: name some groups, or accept a bundle")
    service.trainer.train()


@router.delete("/training", status_code=204)
def stop_training(service: Served) -> None:
    """Stop the run."""
    service.trainer.stop()


@router.post("/training/promote", status_code=204)
def promote(service: Served) -> None:
    """Use the new model although the comparison kept the old one."""
    service.trainer.promote()
