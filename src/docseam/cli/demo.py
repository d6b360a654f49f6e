"""A whole round on made-up data."""

from pathlib import Path
from typing import Annotated

import typer

from docseam.cli import splitting, training
from docseam.cli.common import require_training
from docseam.errors import UsageError
from docseam.workspace.paths import Workspace

QUICK = [
    "augment.min_pages=12",
    "rescan.max_pages=80",
    "merge.min_windows=1200",
    "window.max_epochs=4",
    "evaluate.sets=10",
]


def demo(
    workspace: Annotated[Path, typer.Option(metavar="DIR", help="Where the demo works.", file_okay=False)] = Path(
        "demo"
    ),
) -> None:
    """Generate a synthetic mortgage archive, train on it, and split a sample dossier."""
    require_training()
    from docseam.demo.archive import write_archive, write_dossier
    from docseam.workspace.settings import params_of

    archive, dossier = workspace / "data" / "synthetic_archive", workspace / "dossier.pdf"
    if set(params_of(Workspace(workspace)).sources) - {archive.name}:
        raise UsageError(f"{workspace} trains on other sources: give the demo a --workspace of its own")
    write_archive(archive)
    truth = write_dossier(dossier)
    training.train([archive], workspace, assignments=QUICK)
    splitting.split([str(dossier)], workspace, out=str(workspace / "out"), overwrite=True)
    print("The dossier really holds: " + ", ".join(f"{first}-{last} {kind}" for first, last, kind in truth))
    print("The data is synthetic, so these scores say nothing about real archives.")
