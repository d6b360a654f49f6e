"""The JSON of the HTTP API."""

from itertools import pairwise
from typing import Annotated, Any, Literal

from fastapi import Form
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from docseam.mailroom.disk import printable
from docseam.mailroom.store import UNKNOWN, State, Status
from docseam.splitting.documents import Document

Password = Annotated[str | None, Form(description="For an encrypted file. It is never stored.")]
Renamed = Annotated[
    dict[str, str], Field(description="Each former name of a type, in lower case, and its present one.")
]


class Problem(BaseModel):
    status: Literal["error", "refused"] = Field(description="`refused` when the file itself cannot be used.")
    error: str = Field(description="The cause and the remedy.")
    file: str | None = None


class Model(BaseModel):
    name: str
    id: str = Field(description="Changes when another model is loaded.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    model: Model | None


class Split(BaseModel):
    """What `docseam split --json` prints."""

    file: str
    status: Literal["ok"]
    model: str
    pages: int
    warnings: list[str]
    documents: list[Document]


class Members(BaseModel):
    """The answer for a ZIP archive or an e-mail."""

    file: str
    status: Literal["ok"]
    members: list[Split | Problem] = Field(description="A result or a refusal for each file inside.")


class Job(BaseModel):
    id: str
    file: str
    status: Literal["waiting", "running", "ok", "refused"]
    pages_done: int
    pages: int = Field(description="0 until the file is opened.")
    error: str | None
    result: Split | None


def _type_name(text: str) -> str:
    name = printable(text)
    return UNKNOWN if name.casefold() in ("", UNKNOWN) else name


TypeName = Annotated[str, Field(max_length=255), AfterValidator(_type_name)]


class Start(BaseModel):
    """A document, which lasts until the next one starts."""

    model_config = ConfigDict(extra="forbid")
    first_page: int
    type: TypeName
    state: State | None = Field(
        None,
        exclude_if=lambda state: state is None,
        description="Absent if the type is as the model split it. A document named in a `group` is a label at once.",
    )


def _in_order(starts: list[Start]) -> list[Start]:
    if starts[0].first_page != 1 or any(one.first_page >= other.first_page for one, other in pairwise(starts)):
        raise ValueError("the first document must start on page 1, and each other on a later page")
    return starts


Starts = Annotated[list[Start], Field(min_length=1), AfterValidator(_in_order)]
Checked = Annotated[list[int], Field(description="The pages before which a person has decided the seam.")]


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid")
    revision: int = Field(description="The revision that this was made on.")
    documents: Starts
    checked: Checked = []
    accepted: bool


class Saved(BaseModel):
    revision: int


class AddedFile(BaseModel):
    id: str | None = Field(description="Null if it could not be unpacked.")
    name: str
    new: bool = Field(description="False if a bundle with the same bytes was there already.")
    error: str | None


class Added(BaseModel):
    id: str | None = Field(description="Of the first file that is in the queue.")
    new: bool = Field(description="Whether any file is new.")
    files: list[AddedFile] = Field(description="The upload itself, or each file in a ZIP archive or an e-mail.")


class Unlocking(BaseModel):
    password: str


class Entry(BaseModel):
    id: str
    name: str
    status: Status
    error: str | None
    pages: int
    pages_done: int = 0
    locked: bool = Field(description="Whether it needs a password.")
    delivery: Literal["due", "done"] | None = Field(description="Only for a file from the inbox.")
    confidence: float | None = Field(description="The model's, of the least certain document.")
    flagged: int = Field(description="How many documents the model wants reviewed.")
    revision: int
    touched: bool = Field(description="Whether a person has changed or accepted it.")


class Queue(BaseModel):
    model: Model | None
    outdated: int = Field(description="Untouched bundles that this model has not split.")
    bundles: list[Entry]
    troubles: list[str] = Field(description="What keeps the inbox's files from being taken or delivered just now.")


class Details(Entry):
    warnings: list[str]
    documents: list[Start] = Field(description="As decided so far.")
    suggested: list[Document] = Field(description="As the model gave them.")
    start_chance: list[float] = Field(description="For each page, the model's chance that a document starts there.")
    types: list[str] = Field(description="The model's types, and those made in review.")
    renamed: Renamed
    checked: Checked
    lacks_password: bool = Field(description="Whether its password must be given again, as after a restart.")


class Proposed(BaseModel):
    type: str
    likely_type: str | None
    title: str | None


PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem, "description": "The request cannot be met"}}
ZIP: dict[int | str, dict[str, Any]] = {200: {"content": {"application/zip": {}}, "description": "A PDF a document"}}
