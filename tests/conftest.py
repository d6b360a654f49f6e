import os
from pathlib import Path

import pytest
from support import docseam


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """The demo's trained workspace, with its dossier.pdf. Tests that change it work on a copy."""
    if ready := os.environ.get("DOCSEAM_TEST_WORKSPACE"):  # saves minutes while working on one test
        return Path(ready)
    root = tmp_path_factory.mktemp("demo") / "workspace"
    docseam("demo", "--workspace", root)
    return root


@pytest.fixture(scope="session")
def exported(workspace, tmp_path_factory):
    """The demo's champion as a folder."""
    folder = tmp_path_factory.mktemp("exported") / "model"
    docseam("export", folder, "--workspace", workspace)
    return folder
