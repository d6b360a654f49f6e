"""Spells the names of types, and renames them as the setting `rename` says."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

Renames = Mapping[str, str]


def tidy(name: str) -> str:
    """Return one spelling of a name that was typed, pasted from a web page, or stored by macOS."""
    visible = name.replace("\u200b", "").replace("\ufeff", "")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def folded(name: str) -> str:
    """Return the form in which two spellings of one name are equal."""
    return tidy(name).casefold()


def type_name(label: str) -> str:
    """Return the type that a label teaches, which is empty where it teaches cuts only."""
    return "" if folded(label) == "unknown" else tidy(label)


def new_name(name: str, renames: Renames) -> str:
    """Return what a source's type is called after the renames. A new name is not renamed again."""
    return type_name(next((new for old, new in renames.items() if folded(old) == folded(name)), name))


def renamed(documents: pd.DataFrame, renames: Renames) -> pd.DataFrame:
    """Return the documents with their types renamed."""
    names = {name: new_name(name, renames) for name in set(documents["type"])}
    return documents.assign(type=documents["type"].map(names).astype(documents["type"].dtype))


def current_names(types: Iterable[str], then: Renames, now: Renames, present: Collection[str]) -> dict[str, str]:
    """Return what each type of a model that was trained with the renames `then` is called under `now`.

    `present` holds the types of today's documents. A type that has been divided, or is gone, keeps its name.
    """
    spelling = {folded(name): name for name in present}

    def current(name: str) -> str:
        labels = [label for label in (name, *then) if folded(new_name(label, then)) == folded(name)]
        names = {folded(new_name(label, now)) for label in labels} & spelling.keys()
        return spelling[names.pop()] if len(names) == 1 else type_name(name)

    return {name: current(name) for name in types}
