"""Scores `general` on bundles that played no part in any choice, and lays out an archive that played none either.

    python benchmarks/untouched.py DOCUMENTS OUT [MODEL]

DOCUMENTS holds clones of the repositories that the tables in untouched/ name, as for making `general`.
`docseam train OUT/archive` then scores a trained model. Choose nothing by these figures, or they are spent.
"""

import csv
import json
import sys
from pathlib import Path

import numpy as np

import docseam
from docseam.splitting.result import Result
from docseam.training.general.sources import Source, content_of, list_sources

TABLES = Path(__file__).with_suffix("")


def written(source: Source, documents: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{source.file}.pdf"
    path.write_bytes(content_of(source, documents))
    return path


def real_spans(source: Source, result: Result) -> set[tuple[int, int]]:
    """Return each real document's first and last page. Where a label is doubtful, the result's cut counts as right."""
    given, doubtful = {document.first_page for document in result.documents}, set(source.doubtful)
    starts = sorted({1, *source.starts} - doubtful | given & doubtful)
    return set(zip(starts, [*(start - 1 for start in starts[1:]), result.pages], strict=True))


def main(documents: Path, out: Path, model: str) -> None:
    with (TABLES / "archive.csv").open(newline="", encoding="utf-8") as table:
        for row in csv.DictReader(table):
            written(Source("", row["repository"], row["file"]), documents, out / "archive" / row["type"])
    found, unflagged, answers = [], [], 0
    with docseam.load(model) as splitter:
        for source in list_sources(TABLES / "bundles.csv"):
            result = splitter.split(written(source, documents, out / "bundles"))
            real = real_spans(source, result)
            right = [(document.first_page, document.last_page) in real for document in result.documents]
            found.append(sum(right) / len(real))
            unflagged += [own for own, given in zip(right, result.documents, strict=True) if not given.needs_review]
            answers += len(right)
    shares = {
        "documents": np.mean(found),
        "documents_ci": 1.96 * np.std(found, ddof=1) / len(found) ** 0.5,
        "flawless_files": np.mean(np.array(found) == 1),
        "unflagged": len(unflagged) / answers,
        "unflagged_right": sum(unflagged) / max(1, len(unflagged)),
    }
    print(json.dumps({"files": len(found)} | {name: round(100 * float(share), 1) for name, share in shares.items()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] if len(sys.argv) > 3 else "general")
