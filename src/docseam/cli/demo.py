"""A whole round on made-up data."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from docseam.cli import options, splitting, training
from docseam.cli.common import require_training
from docseam.errors import UsageError
from docseam.runtime.files import replacing
from docseam.workspace.paths import Workspace

ARCHIVE, DOSSIER = Path("data/synthetic_archive"), Path("dossier.pdf")
QUICK = [
    "augment.min_pages=12",
    "rescan.max_pages=80",
    "merge.min_windows=4000",
    "window.max_epochs=4",
    "evaluate.sets=10",
]


@click.command()
@click.option("--workspace", type=options.FOLDER, default=Path("demo"), metavar="DIR", help="Where the demo works.")
@click.pass_context
def demo(context: click.Context, workspace: Path) -> None:
    """Generate a synthetic mortgage archive, train on it, and split a sample dossier."""
    require_training()
    truth = _write_data(Workspace(workspace))
    context.invoke(training.train, sources=[workspace / ARCHIVE], workspace=workspace, assignments=QUICK)
    dossier, out = str(workspace / DOSSIER), str(workspace / "out")
    context.invoke(splitting.split, inputs=[dossier], workspace=workspace, out=out, overwrite=True)
    print("The dossier really holds: " + ", ".join(f"{first}-{last} {kind}" for first, last, kind in truth))
    print("The data is synthetic, so these scores say nothing about real archives.")


def _write_data(workspace: Workspace) -> list[tuple[int, int, str]]:
    """Return what the dossier holds. Nothing is written if the demo or its training would replace a user's file."""
    from docseam.demo.archive import write_archive, write_dossier
    from docseam.workspace.configuring import configured
    from docseam.workspace.ownership import Ownership, refuse
    from docseam.workspace.settings import params_of

    root = workspace.root
    with TemporaryDirectory() as draft:
        configured(workspace, [Path(draft)], None, QUICK)
        if set(params_of(workspace).sources) - {ARCHIVE.name}:
            raise UsageError(f"{root} trains on other sources: give the demo a --workspace of its own")
        write_archive(draft / ARCHIVE)
        truth = write_dossier(draft / DOSSIER)
        made = {path.relative_to(draft): path.read_bytes() for path in Path(draft).rglob("*.pdf")}
    present = {path for path in made if (root / path).exists()}
    if not Ownership(workspace).trained:  # or they are an earlier demo's, which another PyMuPDF may have written
        refuse(root, (path for path in present if (root / path).read_bytes() != made[path]))
    for path in made.keys() - present:
        with replacing(root / path) as new:
            new.write_bytes(made[path])
    return truth
