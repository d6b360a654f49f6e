"""The report's section on a promotion: the decision, and what changed in the data and the scores."""

from collections.abc import Mapping
from typing import Any

from docseam.evaluation.report.sections import Section


def changes_section(decision: Mapping[str, Any]) -> Section:
    """Return the section that shows a decision."""
    paragraphs = [decision["why"]] if decision["promoted"] else []
    paragraphs += decision.get("notes", [])
    if decision.get("data") == {}:
        paragraphs.append("The documents and their labels are those that the champion was trained with.")
    types = decision.get("types", {})
    moved = sorted(types.items(), key=lambda entry: entry[1]["challenger"] - entry[1]["champion"])
    tables = {
        "Scores on the same files of test documents, in per cent": [
            {"Metric": name.replace("_", " ").capitalize(), **_pair(row)}
            for name, row in decision.get("scores", {}).items()
        ],
        "Documents found, in per cent, and the 95% interval of the change": [
            {"Files": name.replace("_", " ").capitalize(), "Documents": str(row["documents"]), **_pair(row)}
            | {"Interval": f"{100 * row['low']:+.1f} to {100 * row['high']:+.1f}"}
            for name, row in decision.get("protocols", {}).items()
        ],
        "Types whose share of documents found has moved by five points or more": [
            {"Type": name, "Documents": str(row["documents"]), **_pair(row)}
            for name, row in moved
            if abs(row["challenger"] - row["champion"]) >= 0.05
        ],
        "Documents since the champion was trained": [
            {"Type": name or "(cuts only)", **{key.capitalize(): str(count) for key, count in row.items()}}
            for name, row in decision.get("data", {}).items()
        ],
        "Settings since the champion was trained": [
            {"Setting": key, "Before": before, "Now": now}
            for key, (before, now) in decision.get("settings", {}).items()
        ],
    }
    alert = "" if decision["promoted"] else decision["why"]
    return Section("Champion and challenger", paragraphs, tables=tables, alert=alert, order=10)


def _pair(row: Mapping[str, float]) -> dict[str, str]:
    return {
        "Champion": f"{100 * row['champion']:.1f}",
        "Challenger": f"{100 * row['challenger']:.1f}",
        "Change": f"{100 * (row['challenger'] - row['champion']):+.1f}",
    }
