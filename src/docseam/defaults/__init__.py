"""The default settings and the stage graph, which every new workspace starts from."""

from pathlib import Path
from typing import Any

import yaml

FOLDER = Path(__file__).parent


def default_params() -> dict[str, Any]:
    """Return the default settings."""
    params: dict[str, Any] = yaml.safe_load((FOLDER / "params.yaml").read_bytes())
    return params
