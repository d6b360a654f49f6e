"""Makes the `general` model from the public files in a list of sources, and prints its scores."""

import argparse
import json
import sys
from pathlib import Path

from tqdm import tqdm

from docseam import defaults
from docseam.corpus.cache import Cache
from docseam.errors import DocseamError
from docseam.runtime.workers import Workers
from docseam.training.general.examples import described
from docseam.training.general.fit import Fitter, fit_general
from docseam.training.general.sources import list_sources, read_sources
from docseam.workspace.settings import ParamsFile


def main(arguments: list[str]) -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(prog="python -m docseam.training.general", description=__doc__)
    parser.add_argument("sources", type=Path, help="the table of sources")
    parser.add_argument("documents", type=Path, help="the folder with their repositories' clones and loose PDFs")
    parser.add_argument("model", type=Path, help="the folder to write the model into")
    parser.add_argument("--workers", type=int, help="processes that read pages; by default, one a core")
    given = parser.parse_args(arguments)
    params, sources = ParamsFile(defaults.FOLDER / "params.yaml").checked(), list_sources(given.sources)
    with Workers(given.workers) as workers:
        read = read_sources(sources, given.documents, params.reading, Cache(given.documents / ".cache"), workers)
        shown = tqdm(read, "read", len(sources), unit="file", disable=None)
        files = [described(pages, seed) for seed, pages in enumerate(shown)]
    print(json.dumps(fit_general(Fitter(sources, files), params.reading, params.seed, given.model), indent=2))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (DocseamError, OSError) as error:
        sys.exit(f"error: {error}")
