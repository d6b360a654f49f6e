"""The forecast's figures."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from docseam.evaluation.report.charts import ACCENT, MUTED, SECOND, figure
from docseam.forecast.simulations import CLASSES, RATES, SIMULATIONS, Simulation


def simulations_figure(seed: int) -> Figure:
    """Return the figure of the paper's nine simulations."""
    drawn = figure(height=8)
    grid = drawn.subplots(3, 3, sharex=True, sharey=True)
    for axes, (number, simulation) in zip(grid.flat, SIMULATIONS.items(), strict=True):
        axes.plot(RATES, 1 - simulation.errors(seed))
        if simulation.type > 1:
            axes.plot(RATES, 1 - Simulation(1, simulation.keywords).errors(), ":", color=MUTED, label="type I")
            axes.legend(loc="lower left")
        axes.set_title(f"{number}: {simulation.title}")
    drawn.supxlabel("OCR error rate")
    drawn.supylabel(f"Classification rate, {CLASSES} classes")
    return drawn


def archive_figure(forecast: dict[str, Any]) -> Figure:
    """Return the curves with each reading's place on them, and the readings' own pages as forecast and measured."""
    curve, readings = pd.DataFrame(forecast["curve"]), pd.DataFrame(forecast["readings"])
    drawn = figure(height=3.8)
    axes = drawn.add_subplot(1, 2 if len(readings) else 1, 1)
    rates, measured, margin = curve["word_error_rate"], curve["measured"], curve["measured_ci"]
    axes.fill_between(rates, measured - margin, measured + margin, color=ACCENT, alpha=0.15, linewidth=0)
    axes.plot(rates, measured, color=ACCENT, label="measured")
    axes.plot(rates, curve["forecast"], color=SECOND, label="forecast")
    axes.plot(rates, curve["paper"], ":", color=MUTED, label="the paper's, as written")
    if (fall := forecast["falls_at"]["measured"]) is not None:
        axes.axvline(fall, color=ACCENT, linewidth=0.8, linestyle="--", label="starts to fall")
    axes.set(title="Page accuracy as words are lost", xlabel="Word error rate", xlim=(0, 1), ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower left", frameon=True, edgecolor="none", framealpha=1)
    if len(readings):
        for rank, (at, rate) in enumerate(readings["word_error_rate"].sort_values().items()):
            height = 0.38 + 0.07 * (rank % 5)
            axes.plot([rate, rate], [height, 1.02], color=MUTED, linewidth=0.6)
            axes.text(rate, height, str(at + 1), ha="center", va="top")
        _draw_readings(drawn.add_subplot(1, 2, 2), readings)
    for each in drawn.axes:
        each.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return drawn


def _draw_readings(axes: Any, readings: pd.DataFrame) -> None:
    rows, measured, margin = readings.index, readings["measured"], readings["measured_ci"]
    axes.errorbar(
        measured, rows, xerr=[margin, margin.clip(upper=1 - measured)], fmt="o", color=ACCENT, label="measured"
    )
    axes.plot(readings["forecast"], rows, "D", color=SECOND, markersize=4, zorder=3, label="forecast")
    axes.set_yticks(rows, [f"{row.Index + 1}  {row.engine}, {row.budget}, {row.scan}" for row in readings.itertuples()])
    axes.invert_yaxis()
    axes.legend(loc="upper left")
    axes.set(title="Sample pages in real OCR", xlabel="Page accuracy")
