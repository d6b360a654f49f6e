"""Lets `mlflow.pyfunc.load_model` open a docseam model, without any pickle."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from docseam.errors import UsageError
from docseam.splitting.splitter import Splitter

SERVER = "mlflow.pyfunc.scoring_server.app"  # what `mlflow models serve` runs


class SplitterModel:
    """A splitter as MLflow calls a model."""

    def __init__(self, folder: str) -> None:
        self.splitter = Splitter(Path(folder))

    def predict(self, files: pd.DataFrame, params: Any = None) -> list[dict[str, Any]]:
        """Return the JSON result of each row's file: its `path`, or its `content` with perhaps a `name`."""
        rows = files.reindex(columns=["path", "content", "name"]).astype(object)
        if (rows["path"].isna() == rows["content"].isna()).any():
            raise UsageError("give each file either as a `path`, or as `content` for its bytes")
        if rows["path"].notna().any() and SERVER in sys.modules:
            raise UsageError("a served model opens no `path` on the server's disk: send the file's `content`")
        with TemporaryDirectory(prefix="docseam-") as folder:
            paths, names = [], {}
            for number, (path, content, name) in enumerate(rows.itertuples(index=False)):
                if pd.isna(path):
                    path = Path(folder, str(number))  # the caller's name never reaches the disk
                    path.write_bytes(content)
                    names[path.name] = "content" if pd.isna(name) else name
                paths.append(path)
            lines = [result.to_json() for result in self.splitter.split_all(paths)]
        for line in lines:
            if Path(line["file"]).is_relative_to(folder):
                stored, *inside = Path(line["file"]).relative_to(folder).parts
                line["file"] = "/".join([names[stored], *inside])
        return lines
