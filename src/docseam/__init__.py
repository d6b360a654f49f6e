"""docseam cuts a bundle of pages into its documents, names each, and says how sure it is."""

from os import PathLike
from typing import TYPE_CHECKING

from docseam.errors import DocseamError, InputRefused, UsageError
from docseam.privacy import silence_libraries

if TYPE_CHECKING:
    from docseam.splitting.splitter import Splitter

__all__ = ["DocseamError", "InputRefused", "UsageError", "load"]

silence_libraries()


def load(
    ref: str | PathLike[str] | None = None,
    workspace: str | PathLike[str] = ".",
    workers: int | None = None,
    cluster: str | None = None,
) -> Splitter:
    """Return a splitter for a model's name, folder or MLflow URI: by default the champion, or else `general`.

    `cluster` is the address of a Dask scheduler.
    """
    from docseam.registry.refs import resolve
    from docseam.runtime.choosing import workers_at
    from docseam.splitting.splitter import Splitter
    from docseam.workspace.paths import Workspace

    return Splitter(resolve(ref, Workspace(workspace)), workers_at(cluster, workers))
