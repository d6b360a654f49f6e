"""The default settings and the stage graph, which every new workspace starts from."""

from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def default_params() -> dict[str, Any]:
    """Return the default settings."""
    import yaml  # a split seldom needs it

    params: dict[str, Any] = yaml.safe_load((FOLDER / "params.yaml").read_bytes())
    return params
