"""Keeps what was read, by content and reading settings, so that new data costs only its own pages."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from docseam.files import digest
from docseam.locations import read_whole, write_whole

READER_VERSION = 2  # raise it when a change makes the same page read differently


@dataclass(frozen=True)
class Cache:
    folder: Path  # or a URL, from `locate`

    def get(self, key: tuple) -> pa.Table | None:
        try:
            return pq.ParquetFile(pa.BufferReader(read_whole(self._path(key)))).read(use_threads=False)
        except (FileNotFoundError, pa.ArrowInvalid):  # a power cut can leave an entry empty
            return None

    def put(self, key: tuple, table: pa.Table) -> None:
        packed = pa.BufferOutputStream()
        pq.write_table(table, packed, compression="zstd", write_statistics=False)
        write_whole(self._path(key), packed.getvalue().to_pybytes())

    def _path(self, key: tuple) -> Path:
        name = digest(READER_VERSION, *key)
        return self.folder / name[:2] / f"{name[2:32]}.parquet"
