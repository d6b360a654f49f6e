from pathlib import Path

import pandas as pd

from docseam.files import write_json
from docseam.pipeline import data
from docseam.pipeline.checks import enforce
from docseam.pipeline.params import Params
from docseam.pipeline.suites import PAGE_COLUMNS, page_checks


def run(params: Params) -> str:
    copies = pd.read_parquet(data.AUGMENTED, columns=list(PAGE_COLUMNS))
    passed = enforce(page_checks(pd.read_parquet(data.DOCUMENTS), copies, params.augment.min_pages), "pages")
    write_json(Path("reports/checks/pages.json"), {"passed": passed})
    return f"{len(copies)} augmented pages in, {passed} checks passed"
