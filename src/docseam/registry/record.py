"""What a workspace must remember whichever store it uses. It goes into git, so clones share it."""

import re
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field

from docseam.errors import UsageError
from docseam.runtime.files import digest, read_json, write_json
from docseam.workspace.finding import RECORD
from docseam.workspace.paths import REVIEWED, Workspace


@dataclass
class Record:
    identity: str = ""  # tells this workspace from others on one server
    rolled_back: set[str] = field(default_factory=set)  # models, by their hash


def read_record(workspace: Workspace) -> Record:
    """Return the workspace's record, which is empty until a model is registered."""
    try:
        saved = read_json(workspace.root / RECORD)
        return Record(str(saved["identity"]), set(saved["rolled_back"]))
    except FileNotFoundError, NotADirectoryError:
        return Record()
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{workspace.root / RECORD} is not as docseam wrote it ({error}): restore it") from None


def write_record(workspace: Workspace, record: Record) -> None:
    """Save the record in the workspace."""
    write_json(workspace.root / RECORD, {"identity": record.identity, "rolled_back": sorted(record.rolled_back)})


def new_identity(origin: str, sources: Iterable[str]) -> str:
    """Return an identity for a workspace with this git origin, if it has one, and these names of sources.

    A CI runner commits nothing, so each checkout of one repository must arrive at the same one by itself.
    """
    if not origin:
        return uuid.uuid4().hex[:12]
    owner_and_name = re.split("[/:]", origin.lower().rstrip("/").removesuffix(".git"))[-2:]  # as for HTTPS, so for SSH
    return digest(owner_and_name, sorted(set(sources) - {REVIEWED.name}))[:12]
