from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from docseam.corpus.corpus import Corpus
from docseam.corpus.naming import renamed
from docseam.evaluation.report import sections
from docseam.evaluation.report.counts import data_counts
from docseam.evaluation.report.pages import main_page, private_page, ranked
from docseam.evaluation.report.pictures import jpeg, picture, with_heat
from docseam.pipeline import data
from docseam.registry.client import Registry
from docseam.runtime.files import read_json, write_text
from docseam.workspace.experiment import real_workspace
from docseam.workspace.settings import Params

ERRORS = Path("reports/errors.html")


def run(params: Params, gate_failed: bool = False) -> str:
    """Return the counts, after writing both pages and attaching the main one to each model's run."""
    sections.FOLDER.mkdir(exist_ok=True)  # DVC needs it, as a dependency
    versions = read_json(data.REGISTERED)
    write_pages(params, versions, gate_failed)
    Registry(real_workspace()).attach(data.REPORT, versions.values())
    return f"{len(versions)} models in, {data.REPORT} and {ERRORS} out"


def write_main_page(params: Params, versions: dict[str, int], gate_failed: bool) -> None:
    """Write report.html."""
    scores, details = read_json(data.SCORES), read_json(data.DETAILS)
    ingested = pd.concat(pd.read_parquet(data.INGESTED / name / "documents.parquet") for name in params.sources)
    copies = pd.read_parquet(data.AUGMENTED, columns=["document"])["document"]
    counts = data_counts(renamed(ingested, params.rename), pd.read_parquet(data.DOCUMENTS), copies)
    write_text(data.REPORT, main_page(scores, details, counts, sections.load_sections(), versions, gate_failed))


def write_pages(params: Params, versions: dict[str, int], gate_failed: bool) -> None:
    """Write report.html and errors.html."""
    write_main_page(params, versions, gate_failed)
    corpus, names, details = data.load_corpus(), ranked(read_json(data.SCORES)), read_json(data.DETAILS)
    erring = next((name for name in names if details["models"][name]["errors"]), names[0])
    errors = [illustrated(error, corpus) for error in details["models"][erring]["errors"]]
    doubts = [shown_doubt(doubt, corpus) for doubt in details.get("labels", {}).get("doubts", [])]
    explained = next((name for name in names if name.startswith(("cnn", "hybrid"))), "")
    seams = list(heated_seams(explained, corpus)) if explained else []
    write_text(ERRORS, private_page(names[0], erring, errors, doubts, explained, seams))


def illustrated(error: dict[str, Any], corpus: Corpus) -> dict[str, Any]:
    """Return an error with its pictures, its label and where it came from."""
    documents = corpus.documents.set_index("id")
    for page in error["pages"]:
        page["picture"] = jpeg(picture(corpus, page["document"], page["page"]))
        page["real_type"] = documents.at[page["document"], "type"]
    return error | documents.loc[error["document"], ["origin", "type"]].to_dict()


def shown_doubt(doubt: dict[str, Any], corpus: Corpus) -> dict[str, Any]:
    """Return a doubted label with its document's first page and where that came from."""
    document = corpus.documents.set_index("id").loc[doubt["id"], ["origin", "type"]]
    return doubt | document.to_dict() | {"picture": jpeg(picture(corpus, doubt["id"], 1))}


def heated_seams(name: str, corpus: Corpus) -> Iterator[dict[str, Any]]:
    """Yield some seams' pages, each with its Grad-CAM for every block."""
    from docseam.training.gradcam import explain_seams  # torch is slow to import

    for seam in explain_seams(data.MODELS / name / "final", corpus):
        before, after = (picture(corpus, *place) for place in seam.pages)
        rows = {
            "before": (before, seam.cut_heat[:, 0]),
            "after": (after, seam.cut_heat[:, 1]),
            "type": (before, seam.type_heat),
        }
        yield seam._asdict() | {
            key: [jpeg(page), *(jpeg(with_heat(page, heat)) for heat in blocks)] for key, (page, blocks) in rows.items()
        }
