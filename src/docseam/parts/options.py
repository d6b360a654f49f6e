"""The one set of options for parts, which the command, Python, HTTP and the inbox share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PartOptions:
    searchable: bool = False  # scanned pages get an invisible text layer
    upright: bool = False  # turned pages are set upright by their rotation flag
    drop_blanks: bool = False  # blank pages and separator sheets are left out
    name: str | None = None  # a template for each part's path
