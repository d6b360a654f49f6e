"""What a source held when it was ingested.

DVC does not look inside linked folders, and hashes a source only after the stage, when more may have arrived.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from docseam.corpus.sources import Labelled, list_source
from docseam.errors import DocseamError
from docseam.pipeline.data import UNREADABLE
from docseam.runtime.files import digest, read_json

FILE = "listing.txt"


def listing(items: Sequence[Labelled]) -> str:
    return digest(*((item, item.path.stat().st_size if item.path.is_file() else None) for item in items))


def differs(source: Path, ingested: Path) -> bool:
    try:
        if os.environ.get("DOCSEAM_PASSWORD") and _has_locked_files(ingested):
            return True
        return listing(list_source(source)) != (ingested / FILE).read_text(encoding="utf-8")
    except FileNotFoundError:  # DVC sees that the output is missing, and may have it in its cache
        return False
    except DocseamError:  # the stage will say what is wrong
        return True


def _has_locked_files(ingested: Path) -> bool:
    return any(entry["error"].startswith("needs a password") for entry in read_json(ingested / UNREADABLE))
