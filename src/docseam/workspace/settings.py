"""Checks `params.yaml` before any work starts. The default values are in `docseam/defaults`."""

import io
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.representer import SafeRepresenter

from docseam import defaults
from docseam.errors import UsageError
from docseam.models.model import FAMILIES, FAMILY_OF
from docseam.models.vocabulary import Counting
from docseam.ocr.engine import OcrSettings
from docseam.pages.page import ReadSettings
from docseam.workspace.paths import Workspace

Share = Annotated[float, Field(ge=0, le=1)]
TypeName = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]  # a type may be called 1099
Weight = Annotated[float, Field(ge=0)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Read(Section):
    few_words: NonNegativeInt
    glance: NonNegativeInt


class Partition(Section):
    validation: Annotated[float, Field(gt=0, lt=0.5)]
    test: Annotated[float, Field(gt=0, lt=0.5)]

    @property
    def shares(self) -> dict[str, float]:
        """Return each partition's share of new documents."""
        return {"train": 1 - self.validation - self.test, **self.model_dump()}


class Rescan(Section):
    max_pages: NonNegativeInt


class Augment(Section):
    min_pages: NonNegativeInt
    ocr: bool


class Vectorize(Section):
    words: PositiveInt
    min_documents: Annotated[int, Field(ge=2)]
    counting: Counting


class Merge(Section):
    min_windows: PositiveInt
    keep_no_cut: Share
    mix: Share
    copies: bool


class Svm(Section):
    c: PositiveFloat


class Window(Section):
    max_epochs: PositiveInt
    repeats: PositiveInt
    batch_size: PositiveInt
    pictures: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: Weight
    dense_dropout: Share
    map_dropout: Share
    word_dropout: Share
    warp: Share
    label_smoothing: Share
    type_loss_weight: Weight
    cut_loss_weight: Weight


class Review(Section):
    precision: Annotated[float, Field(gt=0, lt=1)]


class Evaluate(Section):
    sets: PositiveInt


class Checks(Section):
    min_documents: Annotated[int, Field(ge=3)]  # one for each partition
    max_empty_share: Share


class Gates(Section):
    min_split_accuracy: Share
    min_page_accuracy: Share
    min_document_accuracy: Share


class Promote(Section):
    collapse: Share


class Params(Section):
    sources: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")], str]
    rename: dict[TypeName, TypeName]
    seed: NonNegativeInt
    models: dict[str, list[str]]
    read: Read
    ocr: OcrSettings
    partition: Partition
    rescan: Rescan
    augment: Augment
    vectorize: Vectorize
    merge: Merge
    svm: Svm
    window: Window
    review: Review
    evaluate: Evaluate
    checks: Checks
    gates: Gates
    promote: Promote

    @model_validator(mode="after")
    def _known_models(self) -> Self:
        for family, names in self.models.items():
            for name in set(names) - set(FAMILIES[family]):
                raise ValueError(f"models.{family} can hold {', '.join(FAMILIES[family])}, but not {name!r}")
        if not self.model_names:
            raise ValueError("models names no model to train")
        return self

    @property
    def model_names(self) -> list[str]:
        """Return the models to train, of every family."""
        return [name for names in self.models.values() for name in names]

    @property
    def reading(self) -> ReadSettings:
        """Return the settings by which pages are read."""
        return ReadSettings(self.read.few_words, self.read.glance, self.ocr)


class ParamsFile:
    """The settings as a document, so that a change keeps the user's comments and order."""

    def __init__(self, path: Path) -> None:
        self.path, self._yaml = path, YAML()
        self._yaml.width = 4096
        self._yaml.representer.add_representer(type(None), SafeRepresenter.represent_none)  # as `null`, not as nothing
        self._assigned: set[str] = set()
        self._defaults = self._yaml.load(defaults.FOLDER / "params.yaml")
        try:
            self.values = self._yaml.load(path if path.exists() else defaults.FOLDER / "params.yaml") or {}
        except YAMLError as error:
            raise UsageError(f"{path} is not valid YAML: {error}") from None
        if not isinstance(self.values, dict):
            raise UsageError(f"{path} must hold keys with values")
        self._complete(self.values, self._defaults)

    def assign(self, assignments: Sequence[str]) -> None:
        """Apply each KEY=VALUE."""
        for assignment in assignments:
            key, equals, text = (part.strip() for part in assignment.partition("="))
            if not equals:
                raise UsageError(f"--set takes KEY=VALUE, not {assignment!r}")
            if key == "models":
                self.choose_models(text)
                continue
            section, _, name = key.partition(".")
            if key not in _keys(self._defaults) and self._defaults.get(section) != {}:  # an empty one takes any key
                raise UsageError(f"--set: {self._unknown(key)}")
            self._assigned.add(key)
            try:
                (self.values[section] if name else self.values)[name or key] = self._yaml.load(text)
            except YAMLError:
                raise UsageError(f"--set {key}: {text!r} is not a valid YAML value") from None

    def choose_models(self, text: str) -> None:
        names = list(FAMILY_OF) if text.lower() == "all" else re.findall(r"[\w-]+", text.lower())
        for name in set(names) - FAMILY_OF.keys():
            raise UsageError(f"there is no model {name!r}: choose from {', '.join(FAMILY_OF)}, or all")
        for family, members in FAMILIES.items():
            chosen = self.values["models"][family] = self._yaml.seq(name for name in members if name in names)
            chosen.fa.set_flow_style()

    def checked(self) -> Params:
        """Return the settings, or raise UsageError that names each wrong one."""
        try:
            return Params.model_validate(self.values)
        except ValidationError as error:
            raise UsageError("\n".join(map(self._fault, error.errors()))) from None

    def text(self) -> str:
        """Return the settings as they are to be saved, with their comments."""
        written = io.StringIO()
        self._yaml.dump(self.values, written)
        return written.getvalue()

    def _fault(self, fault: Any) -> str:
        key = ".".join(map(str, fault["loc"]))
        if not key:
            return f"{self.path}: {fault['msg']}"
        place = "--set" if key in self._assigned else self._place(*fault["loc"])
        return f"{place}: {key} is {fault['input']!r}: {fault['msg']}"

    def _place(self, *keys: Any) -> str:
        """The file, and the line of the deepest of these nested keys that it has."""
        place = str(self.path)
        values: Any = self.values
        for key in keys:
            if key not in (getattr(getattr(values, "lc", None), "data", None) or {}):
                break
            place, values = f"{self.path}, line {values.lc.data[key][0] + 1}", values[key]
        return place

    def _complete(self, values: Any, wanted: Any, *within: str) -> None:
        """Keys that are left out get their default. Unknown ones are named with their line."""
        for key in values:
            if key not in wanted:
                raise UsageError(f"{self._place(*within, key)}: {self._unknown('.'.join([*within, str(key)]))}")
        for key, default in wanted.items():
            if isinstance(default, dict) and values.get(key) is None:
                values[key] = default
            value = values.setdefault(key, default)
            if isinstance(default, dict) and not isinstance(value, dict):
                raise UsageError(f"{self._place(key)}: {key} must hold keys with values, not {value!r}")
            if isinstance(default, dict) and default:
                self._complete(value, default, key)

    def _unknown(self, key: str) -> str:
        near = get_close_matches(key.lower(), [*_keys(self._defaults), *self._defaults.keys() - {key}], n=1)
        return f"there is no setting {key!r}" + (f"; did you mean {near[0]!r}?" if near else "")


def params_of(workspace: Workspace) -> Params:
    """Return the workspace's checked settings, or the defaults where it has none."""
    return ParamsFile(workspace.params).checked()


def _keys(values: dict[str, Any]) -> Iterator[str]:
    for key, value in values.items():
        yield from [f"{key}.{name}" for name in value] if isinstance(value, dict) and value else [key]
