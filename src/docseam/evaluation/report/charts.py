"""The report's figures, as SVG. Users' names for types stay out of them: those go in tables."""

import io

import matplotlib
from matplotlib.figure import Figure

ACCENT, SECOND, MUTED, GRID = "#1f63c6", "#d9730d", "#7b8797", "#e3e7ed"
STYLE = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "docseam",
    "text.parse_math": False,
    "axes.prop_cycle": matplotlib.cycler(color=[ACCENT, SECOND, "#2b8a57", MUTED]),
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


def figure(width: float = 10.5, height: float = 3.0) -> Figure:
    """An empty figure in the report's style. The page is 10.5 inches wide."""
    matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
    return Figure((width, height), layout="constrained")


def svg(drawn: Figure) -> str:
    written = io.StringIO()
    drawn.savefig(written, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return written.getvalue()
