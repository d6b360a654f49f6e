"""The files that stages pass on. Paths are relative to the workspace, where every stage runs."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from docseam.corpus.corpus import Corpus
from docseam.runtime.files import write_text
from docseam.runtime.spreadsheets import as_text
from docseam.workspace import finding, paths

if TYPE_CHECKING:
    from docseam.workspace.settings import Params

INGESTED = paths.INGESTED
UNIQUE = Path("data/unique.parquet")
READ = Path("data/read")
PAGES = READ / "pages.parquet"
DOCUMENTS = Path("data/documents.parquet")
LEDGER = paths.LEDGER
PARTITIONED = Path("data/partitions")
RESCANNED = Path("data/rescanned.parquet")
AUGMENTED = Path("data/augmented.parquet")
VECTORS = Path("data/vectors")
WINDOWS = Path("data/windows.parquet")
MODELS = Path("data/models")
SCORES = Path("reports/scores.json")
METRICS = Path("reports/metrics.json")
DETAILS = Path("data/details.json")
REPORT = Path("reports/report.html")
REGISTERED = Path("reports/registered.json")
PROMOTION = finding.PROMOTION
UNREADABLE = "unreadable.json"

# Choices are made with a model fitted on training data. The one that is tested and shipped also has validation.
FITS = {"selection": ("train",), "final": ("train", "validation")}


def load_corpus(*extra: Path, root: Path = Path()) -> Corpus:
    """Return the documents as read, and the versions of them in the `extra` tables."""
    documents = pd.read_parquet(root / DOCUMENTS)
    tables = [pq.read_table(root / path) for path in (PAGES, *extra)]
    return Corpus(documents[documents["partition"] != "aside"], pa.concat_tables(tables))


def load_networks_corpus(params: Params) -> Corpus:
    """Return the corpus, with the copies only if the window networks learn from them."""
    return load_corpus(AUGMENTED) if params.merge.copies else load_corpus()


def save_pages(table: pa.Table, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    options = {"compression": "zstd", "use_dictionary": False, "write_statistics": False}
    pq.write_table(table.combine_chunks(), path, row_group_size=1024, **options)  # groups are read side by side


def save_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table for people, whose text stays text in a spreadsheet."""
    safe = table.map(lambda cell: as_text(cell) if isinstance(cell, str) else cell)
    write_text(path, safe.to_csv(index=False, lineterminator="\n"))


def model_folders(name: str, corpus: Corpus, params: Params) -> Iterator[tuple[str, Path]]:
    """Yield each fit of a model, with a new folder that holds its card."""
    from docseam.models.model import Card

    for fit in FITS:
        Card(name, corpus.types, params.reading).save(MODELS / name / fit)
        yield fit, MODELS / name / fit


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def say_unreadable(files: Iterable[dict[str, str]]) -> None:
    for entry in files:
        say(f"  unreadable: {entry['file']} {entry['error']}")
