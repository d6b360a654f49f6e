"""What a source held when it was ingested.

DVC does not look inside linked folders, and hashes a source only after the stage, when more may have arrived.
"""

from collections.abc import Sequence
from pathlib import Path

from docseam.corpus.sources import Labelled, list_source
from docseam.errors import DocseamError
from docseam.files import digest

FILE = "listing.txt"


def listing(items: Sequence[Labelled]) -> str:
    return digest(*((item, item.path.stat().st_size if item.path.is_file() else None) for item in items))


def differs(source: Path, ingested: Path) -> bool:
    try:
        return listing(list_source(source)) != (ingested / FILE).read_text(encoding="utf-8")
    except FileNotFoundError:  # DVC sees that the output is missing, and may have it in its cache
        return False
    except DocseamError:  # the stage will say what is wrong
        return True
