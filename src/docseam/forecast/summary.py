"""The results in words and tables, for the report and the terminal."""

from typing import Any

from docseam.evaluation.report.charts import svg
from docseam.evaluation.report.sections import Section
from docseam.forecast.archive import FALL
from docseam.forecast.plots import archive_figure
from docseam.models.vocabulary import COUNTINGS


def forecast_section(forecast: dict[str, Any]) -> Section:
    """Return the report's section on a forecast."""
    falls, gap = forecast["falls_at"], forecast["mean_gap"]
    paragraphs = [
        f"A linear SVM types {forecast['pages']} training and validation pages from their words alone, "
        f"cross-validated, and gets {_share(forecast['accuracy'])} right. Accuracy starts to fall where it has lost "
        f"{100 * FALL:g} point. The forecast is on average {100 * gap['forecast']:.1f} points from the measured curve."
    ]
    if forecast["readings"]:
        paragraphs.append(
            f"For the table, {forecast['sample']} pages with a good text layer were printed, scanned and read. "
            "Words that a glance passes over count as errors. Doubt is one less the engine's mean confidence."
        )
    else:
        paragraphs.append("No page has a good text layer, so the engines' word error rates could not be measured.")
    numbers = {
        "Effective keywords a page": str(forecast["keywords"]),
        "Word error rate at which accuracy falls": _share(falls["measured"]),
        "The same, forecast": _share(falls["forecast"]),
    }
    if forecast["scans_doubt"] is not None:
        numbers["Doubt on the archive's own scans"] = _share(forecast["scans_doubt"])
    rows = [
        {
            "Reading": f"{number} {row['engine']}, {row['budget']}, {row['scan']}",
            "Word error rate": _with_interval(row, "word_error_rate"),
            "Doubt": _share(row["doubt"]),
            "Exact text": _share(row["exact"]),
            "Forecast": _share(row["forecast"]),
            "Measured": _with_interval(row, "measured"),
        }
        for number, row in enumerate(forecast["readings"], 1)
    ]
    tables = {"Page accuracy by engine, reading budget and scan": rows} if rows else {}
    return Section("What OCR errors cost", paragraphs, numbers, tables, svg(archive_figure(forecast)))


def counting_section(comparison: dict[str, Any]) -> Section:
    """Return the report's section on the ways to count words."""
    accuracy = [
        {"Scans": row["scan"], "Pages": str(row["pages"]), COUNTINGS[0]: _with_interval(row[COUNTINGS[0]], "accuracy")}
        | {name: f"{100 * row[name]['gain']:+.2f} ± {100 * row[name]['gain_ci']:.2f}" for name in COUNTINGS[1:]}
        for row in comparison["accuracy"]
    ]
    cost = [
        {"Reading": reading} | {name: f"{times[name]:.3f}" for name in COUNTINGS}
        for reading, times in comparison["cpu_ms_a_page"].items()
    ]
    return Section(
        "Ways to count OCRed words",
        ["Set vectorize.counting to choose. A gain that is smaller than its 95% interval is a tie."],
        tables={"Page accuracy by words, and the others' gain in points": accuracy, "CPU milliseconds a page": cost},
    )


def as_text(section: Section) -> str:
    """Return a section for the terminal."""
    lines = [section.title, *section.paragraphs, *(f"  {label}: {value}" for label, value in section.numbers.items())]
    for caption, rows in section.tables.items():
        widths = {column: max(len(column), *(len(row[column]) for row in rows)) for column in rows[0]}
        lines += ["", caption]
        for row in [{column: column for column in widths}, *rows]:
            lines.append("".join(f"  {row[column]:{width}}" for column, width in widths.items()).rstrip())
    return "\n".join(lines)


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def _with_interval(row: dict[str, Any], name: str) -> str:
    return f"{row[name]:.1%} ± {100 * row[f'{name}_ci']:.1f}"
