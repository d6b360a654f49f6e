"""Lets `mlflow.pyfunc.load_model` open a docseam model, without any pickle."""

from pathlib import Path
from typing import Any

import pandas as pd

from docseam.splitting.splitter import Splitter


class SplitterModel:
    def __init__(self, folder: str) -> None:
        self.splitter = Splitter(Path(folder))

    def predict(self, files: pd.DataFrame, params: Any = None) -> list[dict[str, Any]]:
        """The JSON result for each file in the column `path`. Nothing is written."""
        return [result.to_json() for result in self.splitter.split_all(files.iloc[:, 0].tolist())]


_load_pyfunc = SplitterModel
