from pathlib import Path

import pandas as pd

from docseam.checks.running import enforce
from docseam.checks.suites import PAGE_COLUMNS, page_checks
from docseam.pipeline import data
from docseam.runtime.files import write_json
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    """Return the counts, after checking the augmented pages."""
    copies = pd.read_parquet(data.AUGMENTED, columns=list(PAGE_COLUMNS))
    passed = enforce(page_checks(pd.read_parquet(data.DOCUMENTS), copies, params.augment.min_pages), "pages")
    write_json(Path("reports/checks/pages.json"), {"passed": passed})
    return f"{len(copies)} augmented pages in, {passed} checks passed"
