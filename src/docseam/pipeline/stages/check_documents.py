from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from docseam.checks.running import enforce
from docseam.checks.suites import document_checks, small_types
from docseam.corpus.corpus import empty_pages
from docseam.pipeline import data
from docseam.runtime.files import write_json
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    """Return the counts, after checking the documents and naming the types that are too small to test."""
    documents, pages = pd.read_parquet(data.DOCUMENTS), empty_pages(pq.read_table(data.PAGES))
    passed = enforce(document_checks(documents, pages, params.checks), "documents")
    write_json(Path("reports/checks/documents.json"), {"passed": passed})
    for sentence in small_types(documents, params.checks):
        data.say(f"  {sentence}")
    return f"{len(documents)} documents and {len(pages)} pages in, {passed} checks passed"
