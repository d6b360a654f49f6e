"""Where OCR keeps what it prepares."""

import os
import tempfile

import pytest

from docseam.ocr.cache import cache_folder


@pytest.fixture
def homeless(tmp_path, monkeypatch):
    """A home in which not even root can make a folder. Returns the user's place among the temporary files."""
    (tmp_path / "home").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"docseam-cache-{os.getuid()}"


def test_without_a_writable_home_a_private_temporary_folder_is_reused(homeless):
    assert cache_folder("ppocr") == cache_folder("ppocr") == homeless / "ppocr"
    assert homeless.stat().st_mode & 0o077 == 0


def test_a_link_in_that_folder_s_place_is_not_followed(homeless, tmp_path):
    (other := tmp_path / "other").mkdir()
    homeless.symlink_to(other)
    assert cache_folder("ppocr").is_dir() and not list(other.iterdir())
