"""params.yaml and --set: a fault is named with its place, before any work starts."""

import pytest
from support import docseam

from docseam import defaults
from docseam.errors import UsageError
from docseam.workspace.configuring import configured
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import ParamsFile


def loaded(tmp_path, text):
    (tmp_path / "params.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return ParamsFile(tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\naugment:\n  min_page: 3", r"line 3: .*'augment.min_page'; did you mean 'augment.min_pages'"),
        ("seed: 1\nAugment:\n  min_pages: 3", r"line 2: .*'Augment'; did you mean 'augment'"),
        ("augment:\nmin_pages: 3", r"line 2: .*did you mean 'augment.min_pages'"),
        ("ocr:\n  engin: doctr", r"line 2: .*did you mean 'ocr.engine'"),
        ("ocr:\n  engine: doktr", r"line 2: ocr.engine is 'doktr'"),
        ("gates:\n  min_page_accuracy: 90", r"line 2: gates.min_page_accuracy is 90"),
        ("gates:\n  min_page_accuracy: 0,9", r"line 2: gates.min_page_accuracy is '0,9'"),
        ("augment: 5", r"line 1: augment must hold keys"),
        ("seed: 1\nseed: 2", r"(?s)not valid YAML.*line 2"),
        ("models:\n  svm: [hybrid-1]", r"models.svm can hold svm"),
        ("seed: 1  # café".encode("cp1252"), r"not valid YAML"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        loaded(tmp_path, text).checked()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_completed_with_the_defaults(tmp_path, encoding):
    params = loaded(tmp_path, "augment:\r\n  min_pages: 7  # één\r\n".encode(encoding)).checked()
    assert params.model_dump() == defaults.default_params() | {"augment": {"min_pages": 7, "ocr": False}}


def test_set_changes_one_value_and_keeps_the_comments(tmp_path):
    file = ParamsFile(tmp_path / "params.yaml")
    file.assign(["augment.min_pages=250"])
    default = (defaults.FOLDER / "params.yaml").read_text()
    [changed] = set(file.text().splitlines()) - set(default.splitlines())
    assert changed.startswith("  min_pages: 250  # ")


def test_set_adds_to_the_renamed_types(tmp_path):
    file = ParamsFile(tmp_path / "params.yaml")
    file.assign(["rename={1099: tax}", "rename.art. 5=deed"])
    assert file.checked().rename == {"1099": "tax", "art. 5": "deed"}


@pytest.mark.parametrize(
    ("models", "assignment", "message"),
    [
        (None, "augment.min_pages", "KEY=VALUE"),
        (None, "augment.min_pages=-1", "--set: augment.min_pages is -1"),
        ("svm,hybrid-4", "seed=1", "no model 'hybrid-4'"),
    ],
)
def test_wrong_options_are_named(tmp_path, models, assignment, message):
    with pytest.raises(UsageError, match=message):
        configured(Workspace(tmp_path / "workspace"), [tmp_path], models, [assignment])


def test_a_workspace_inside_a_source_is_refused(tmp_path):
    with pytest.raises(UsageError, match="inside the source"):
        configured(Workspace(tmp_path / "workspace"), [tmp_path], None, [])


def test_a_misspelt_key_ends_the_command_before_it_writes_anything(tmp_path):
    done = docseam("train", tmp_path, "--workspace", tmp_path / "new", "--set", "augment.minpages=0", status=2)
    assert done.stderr == "docseam: --set: there is no setting 'augment.minpages'; did you mean 'augment.min_pages'?\n"
    assert not list(tmp_path.iterdir())
