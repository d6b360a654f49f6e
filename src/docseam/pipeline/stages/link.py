from pathlib import Path

from docseam.pipeline import versioning
from docseam.runtime.files import write_text
from docseam.workspace.experiment import complete_copy
from docseam.workspace.paths import PRIVATE
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    """Return the counts, after giving an experiment's copy of the workspace what it lacks."""
    links = complete_copy(params.sources.values())
    # A link in an experiment's commit would take the real folder's place at `dvc exp apply`.
    versioning.keep_out_of_git(Path.cwd(), links)
    write_text(PRIVATE / "linked", "The other stages wait for this file.\n")
    return f"{len(links)} links to the workspace" if links else "this is the workspace itself"
