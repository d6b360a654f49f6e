"""The `docseam` command. Each subcommand imports what it needs only when it runs."""

import sys

from docseam.errors import DocseamError
from docseam.runtime.imports import quickly


def main() -> None:
    with quickly():
        from docseam.cli.app import app

    try:
        app(prog_name="docseam")
    except (DocseamError, OSError) as error:
        print(f"docseam: {error}", file=sys.stderr)
        sys.exit(getattr(error, "exit_status", 1))
