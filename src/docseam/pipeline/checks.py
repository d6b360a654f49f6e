"""Runs expectations, publishes Data Docs, and names what is at fault."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig

from docseam.errors import CheckFailed

NAMED = 12  # culprits in a message
# Data Docs load scripts, styles and a logo from the web. Ours do without, and may load nothing.
REMOTE = re.compile(
    r"<script\b.*?</script>|<(?:link|img)\b[^>]*>|@import[^;]*;|url\(\s*['\"]?(?:https?:)?//[^)]*\)", re.S
)
LOCAL_HEAD = """<head><meta http-equiv="Content-Security-Policy"
content="default-src 'none'; style-src 'unsafe-inline'">
<style>body{font:15px/1.4 sans-serif;margin:2em}table{border-collapse:collapse}td,th{border:1px solid #ccc;padding:.4em}
.modal,button,.btn-group{display:none}</style>"""


class Check(NamedTuple):
    complaint: str
    table: pd.DataFrame  # its `origin` column names each row for people
    expectation: Any


class Failure(NamedTuple):
    complaint: str
    culprits: list[str]

    def __str__(self) -> str:
        more = [f"and {len(self.culprits) - NAMED} more"] if len(self.culprits) > NAMED else []
        return "\n  ".join([self.complaint, *self.culprits[:NAMED], *more])


def run_checks(checks: Sequence[Check], site: Path) -> list[Failure]:
    """Validate each check's table, and write Data Docs to the folder `site`."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    shutil.rmtree(site, ignore_errors=True)
    store = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(site.absolute())}
    builder = {"class_name": "DefaultSiteIndexBuilder"}
    context.add_data_docs_site(
        "docseam",
        {
            "class_name": "SiteBuilder",
            "store_backend": store,
            "site_index_builder": builder,
            "show_how_to_buttons": False,
        },  # type: ignore[typeddict-item]
    )
    asset = context.data_sources.add_pandas("docseam").add_dataframe_asset(site.name)
    batch = asset.add_batch_definition_whole_dataframe("all")
    failures = []
    for number, check in enumerate(checks, 1):
        name = f"{number:02} {getattr(check.expectation, 'column', 'table')}"
        suite = context.suites.add(gx.ExpectationSuite(name, [check.expectation]))
        validation = context.validation_definitions.add(gx.ValidationDefinition(name=name, data=batch, suite=suite))
        table = check.table.reset_index(drop=True)
        [result] = validation.run(batch_parameters={"dataframe": table}, result_format="COMPLETE").results
        if not result.success:
            rows = result.result.get("unexpected_index_list", [])
            failures.append(Failure(check.complaint, list(dict.fromkeys(table["origin"][rows])) if rows else []))
    context.build_data_docs(["docseam"])
    shutil.rmtree(site / "static", ignore_errors=True)
    for page in site.rglob("*.html"):
        page.write_text(REMOTE.sub("", page.read_text("utf-8")).replace("<head>", LOCAL_HEAD, 1), "utf-8")
    return failures


def enforce(checks: Sequence[Check], name: str) -> int:
    """Stop the run if a check fails. Returns how many passed."""
    site = Path("reports/data_docs", name).absolute()
    failures = run_checks(checks, site)
    if failures:
        raise CheckFailed("\n".join([*map(str, failures), f"Data Docs: {(site / 'index.html').as_uri()}"]))
    return len(checks)
