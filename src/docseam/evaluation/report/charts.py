"""The report's figures, as SVG. Users' names for types stay out of them: those go in tables."""

import io
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator

WIDTH = 10.5  # of the page, in inches
ACCENT, SECOND, MUTED, GRID = "#1f63c6", "#d9730d", "#7b8797", "#e3e7ed"
STYLE = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "docseam",
    "text.parse_math": False,
    "axes.prop_cycle": cycler(color=[ACCENT, SECOND, "#2b8a57", MUTED]),
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "xtick.color": "#4a5565",
    "ytick.color": "#4a5565",
    "legend.frameon": False,
}


def figure(width: float = WIDTH, height: float = 3.0) -> Figure:
    """Return an empty figure in the report's style."""
    matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
    return Figure((width, height), layout="constrained")


def svg(drawn: Figure) -> str:
    """Return a figure as an SVG document that is the same on every run."""
    written = io.StringIO()
    drawn.savefig(written, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return written.getvalue()


def loss_curves(histories: Mapping[str, Sequence[Sequence[Mapping[str, float]]]]) -> str:
    """Return a panel for each model, from its seeds' epochs, the kept seed first (thesis, appendix A)."""
    drawn, panels = _panels(list(histories), 3, 2.3)
    for axes, seeds in zip(panels, histories.values(), strict=True):
        terms = [term for term in ("cut_loss", "type_loss") if f"train_{term}" in seeds[0][0]] or ["loss"]
        lines = product(enumerate(seeds), zip(terms, (ACCENT, SECOND), strict=False), ("train", "validation"))
        for (other, epochs), (term, colour), part in lines:
            if (key := f"{part}_{term}") in epochs[0]:
                style = {"alpha": 0.25, "lw": 0.8} if other else {"label": key.replace("_", " "), "marker": "."}
                points = [row["epoch"] for row in epochs], [row[key] for row in epochs]
                axes.plot(*points, ":" if part == "train" else "-", color=colour, **style)
        if "validation_loss" in seeds[0][0]:
            kept = min(seeds[0], key=lambda row: row["validation_loss"])["epoch"]
            axes.axvline(kept, color=MUTED, linewidth=0.8, label="epoch kept")
        axes.set(xlabel="epoch", ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    drawn.legend(*panels[0].get_legend_handles_labels(), loc="outside upper left", ncols=5)
    return svg(drawn)


def reliability(models: Mapping[str, Mapping[str, Any]]) -> str:
    """Return a panel for each model: how often answers are right against how sure it was."""
    drawn, panels = _panels(list(models), 4, 2.5)
    for axes, own in zip(panels, models.values(), strict=True):
        sure, right, share = ([band[key] for band in own["calibration"]] for key in ("confidence", "right", "share"))
        axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.8)
        axes.axvspan(0, own["review_below"], color=SECOND, alpha=0.07, linewidth=0)
        axes.scatter(sure, right, [8 + 260 * part for part in share], alpha=0.75, linewidth=0, clip_on=False, zorder=3)
        axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], xlabel="confidence")
    panels[0].set_ylabel("share right")
    return svg(drawn)


def learning_curve(points: Sequence[Mapping[str, float]]) -> str:
    """Return the share of documents named right, as a mean over the types, against the number of labels."""
    drawn = figure(4.2, 2.8)
    axes, sizes = drawn.add_subplot(title="Learning curve", xscale="log"), [point["documents"] for point in points]
    axes.plot(sizes, [100 * point["right"] for point in points], marker="o", clip_on=False)
    axes.set(xlabel="labelled documents learnt from", ylabel="% named right, mean of the types", ylim=(None, 100))
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
    return svg(drawn)


def _panels(titles: Sequence[str], most_columns: int, height: float) -> tuple[Figure, list[Axes]]:
    columns = min(most_columns, len(titles))
    rows = -(-len(titles) // columns)
    drawn = figure(WIDTH * max(columns / most_columns, 0.75), rows * height + 0.3)
    return drawn, [drawn.add_subplot(rows, columns, at, title=title) for at, title in enumerate(titles, 1)]
