"""Keeps what was read, by content and reading settings, so that new data costs only its own pages."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from docseam.runtime.files import digest
from docseam.runtime.locations import locate, read_whole, write_whole
from docseam.workspace.paths import Workspace

READER_VERSION = 9  # raise it when a change makes the same page read differently
# A retraining opens thousands of small entries, and Parquet would take three times as long.
READING = pa.ipc.IpcReadOptions(use_threads=False)
WRITING = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)


@dataclass(frozen=True)
class Cache:
    folder: Path  # or a URL, from `locate`

    def get(self, key: tuple) -> pa.Table | None:
        """Return what was kept under a key, if anything."""
        try:
            entry = read_whole(self._path(key))
        except FileNotFoundError:
            return None
        try:
            return pa.ipc.open_file(entry, options=READING).read_all()
        except OSError, pa.ArrowException:  # a power cut can leave an entry empty, or with holes
            return None

    def put(self, key: tuple, table: pa.Table) -> None:
        """Keep a table under a key."""
        packed = pa.BufferOutputStream()
        with pa.ipc.new_file(packed, table.schema, options=WRITING) as file:
            file.write_table(table)
        write_whole(self._path(key), packed.getvalue().to_pybytes())

    def _path(self, key: tuple) -> Path:
        name = digest(READER_VERSION, *key)
        return self.folder / name[:2] / f"{name[2:32]}.arrow"


def cache_of(workspace: Workspace) -> Cache:
    """Return the page cache that DOCSEAM_CACHE names, or else the workspace's own."""
    return Cache(locate(os.environ.get("DOCSEAM_CACHE") or workspace.private / "cache").absolute())


@contextmanager
def scratch_in(workspace: Workspace) -> Iterator[tuple[Path, Cache]]:
    """Yield a temporary folder and a page cache. Outside a workspace, nothing of the documents is kept."""
    with TemporaryDirectory(prefix="docseam-") as folder:
        yield Path(folder), cache_of(workspace) if workspace.private.exists() else Cache(Path(folder, "cache"))
