"""Runs expectations, and names what is at fault."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig

from docseam.checks.data_docs import publish
from docseam.errors import CheckFailed

NAMED = 12  # culprits in a message; Data Docs list them all


class Check(NamedTuple):
    name: str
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
    """Return the checks' failures, after writing Data Docs to the folder `site`."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("docseam").add_dataframe_asset(site.name)
    batch = asset.add_batch_definition_whole_dataframe("all")
    outcomes: dict[str, Failure | None] = {}
    for name, complaint, table, expectation in checks:
        suite = context.suites.add(gx.ExpectationSuite(name, [expectation]))
        validation = context.validation_definitions.add(gx.ValidationDefinition(name=name, data=batch, suite=suite))
        table = table.reset_index(drop=True)
        [result] = validation.run(batch_parameters={"dataframe": table}, result_format="COMPLETE").results
        rows = result.result.get("unexpected_index_list")
        culprits = list(dict.fromkeys(table["origin"][rows])) if rows else []
        outcomes[name] = None if result.success else Failure(complaint, culprits)
    publish(context, outcomes, site)
    return [failure for failure in outcomes.values() if failure]


def enforce(checks: Sequence[Check], name: str) -> int:
    """Return how many checks passed, or stop the run if one fails."""
    site = Path("reports/data_docs", name).absolute()
    failures = run_checks(checks, site)
    if failures:
        raise CheckFailed("\n".join([*map(str, failures), f"Data Docs: {(site / 'index.html').as_uri()}"]))
    return len(checks)
