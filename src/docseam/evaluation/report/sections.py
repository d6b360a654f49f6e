"""The report's slot for other stages.

A stage saves a `Section` and lists `reports/sections/NAME.json` among its `outs` in dvc.yaml. The report stage depends
on that folder, and shows whatever is in it, ordered by `order`. Everything is plain text, which the template escapes:

    Section("OCR forecast", ["One sentence."], {"Word error rate": "4.1%"}, figure=charts.svg(figure)).save("forecast")

When a gate fails the report is still written, with the sections that were saved before the stage stopped.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from docseam.runtime.files import read_json, write_json

FOLDER = Path("reports/sections")  # in the workspace


@dataclass(frozen=True)
class Section:
    """The report leaves the workspace, so a section holds no page text, page picture or file name."""

    title: str
    paragraphs: list[str] = field(default_factory=list)
    numbers: dict[str, str] = field(default_factory=dict)  # label: formatted value, shown as tiles
    tables: dict[str, list[dict[str, str]]] = field(default_factory=dict)  # caption: rows of column: formatted cell
    figure: str = ""  # an SVG document; `charts.figure` and `charts.svg` make one in the report's style
    alert: str = ""  # a warning that is repeated at the top of the page
    order: int = 50  # below 50 it comes right after the comparison of the models, otherwise at the end

    def save(self, name: str, folder: Path = FOLDER) -> None:
        """Write the section where the report stage finds it."""
        write_json(folder / f"{name}.json", asdict(self))


def load_sections(folder: Path = FOLDER) -> list[Section]:
    """Return the saved sections, in the order of the page."""
    sections = (Section(**read_json(path)) for path in sorted(folder.glob("*.json")))
    return sorted(sections, key=lambda section: section.order)
