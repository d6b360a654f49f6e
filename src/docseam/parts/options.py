"""The one set of options for parts, which the command, Python, HTTP and the inbox share."""

from dataclasses import dataclass

from docseam.parts.naming import check_template


@dataclass(frozen=True)
class PartOptions:
    searchable: bool = False  # scanned pages get an invisible text layer
    upright: bool = False  # turned pages are set upright by their rotation flag
    drop_blanks: bool = False  # blank pages and separator sheets are left out
    name: str | None = None  # a template for each part's path

    def __post_init__(self) -> None:
        if self.name is not None:
            check_template(self.name)

    def __str__(self) -> str:
        """Return the options as they are typed, which is empty for the defaults."""
        flags = [f"--{key.replace('_', '-')}" for key, value in vars(self).items() if value is True]
        return " ".join(flags + ([f"--name={self.name}"] if self.name else []))
