"""Says which arrivals are the same one, and where each is delivered."""

import re
from pathlib import Path
from typing import NamedTuple

from docseam.parts.naming import shortened
from docseam.runtime.files import digest, file_digest, legible
from docseam.splitting.batch.inputs import Listed, folder_name

STEM_BYTES = 180  # leaves room for the longest hash and a suffix


class Arrival(NamedTuple):
    """One content of a file in the inbox, or of a member of it."""

    file: str  # as its result names it
    place: str  # of its delivery below the output folder, without the hash
    content: str  # a hash

    @property
    def key(self) -> str:
        """Return what is the same whenever this content arrives under this name."""
        return digest(self.place, self.content)[:32]

    def of(self, listed: Listed) -> Arrival:
        """Return the arrival of a member of this one, or itself. Each member is a delivery of its own."""
        if not listed.member:
            return self
        folder, slash, stem = self.place.rpartition("/")
        name = shortened(f"{shortened(stem, STEM_BYTES // 2)}_{listed.place.name}", STEM_BYTES)
        return Arrival(legible(listed.file), f"{folder}{slash}{name}", digest(self.content, listed.member.name))


def arrival_of(path: Path, inbox: Path) -> Arrival:
    """Return the arrival of a file in the inbox, which is read for its hash."""
    place = path.relative_to(inbox).with_name(shortened(folder_name(path), STEM_BYTES))
    return Arrival(legible(path), re.sub(r"[\ud800-\udfff]", "_", place.as_posix()), file_digest(path))
