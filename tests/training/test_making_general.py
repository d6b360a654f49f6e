import json
import random
import subprocess

import numpy as np
import pandas as pd
import pymupdf
import pytest
import torch
from writing import BLANK, TYPES, document, page_of

from docseam.errors import UsageError
from docseam.models.general import Generalist
from docseam.models.general.network import LIMIT, network_odds
from docseam.models.model import GENERAL_FOLDER, load_model
from docseam.models.seams.pairs import Pages
from docseam.training import seam_network
from docseam.training.general.__main__ import main
from docseam.training.general.examples import described, labelled
from docseam.training.general.sources import Source, content_of
from docseam.training.general.words import shared_terms


def pdf_of(documents):
    pdf = pymupdf.open()
    for page in (page for pages in documents for page in pages):
        sheet = pdf.new_page()
        for line in page.lines:
            sheet.insert_text((line.left * 595, line.bottom * 842), line.text, fontsize=9)
    return pdf.tobytes(no_new_id=True)


@pytest.mark.slow
def test_the_command_makes_a_model_from_clones_and_loose_files(tmp_path, capsys):
    subprocess.run(["git", "init", "-q", tmp_path / "town/site"], check=True)
    store, rows = ["git", "-C", tmp_path / "town/site", "hash-object", "-w", "--stdin"], []
    for kind in TYPES:
        blob = subprocess.check_output(store, input=pdf_of([document(kind, 2)])).decode().strip()
        (tmp_path / f"{kind}.pdf").write_bytes(pdf_of([document(kind, seed) for seed in range(3, 9)]))
        rows += [(kind, "town/site", blob, "", "", ""), (kind, "", f"{kind}.pdf", "2 4 7 8 10", "", "made")]
    columns = ["organisation", "repository", "file", "starts", "doubtful", "scored_in"]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "sources.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("docseam.training.general.fit.MEMBERS", 1)
        main([str(tmp_path / "sources.csv"), str(tmp_path), str(tmp_path / "model"), "--workers", "1"])
    assert json.loads(capsys.readouterr().out)["made"]["document_accuracy"] > 0.9
    model = load_model(tmp_path / "model")
    [verdict] = model.decide([model.encode(document("deed", 20) + document("deed", 22))])
    assert verdict.starts.tolist() == [0, 3]
    with pytest.raises(UsageError, match="clone of town/site"):
        content_of(Source("town", "town/site", "0" * 40), tmp_path)


def test_the_label_of_a_blank_page_passes_to_the_next_page():
    first, second, third = document("lease", 2)
    [file] = labelled([Source("town", "", "", (3,), (5,))], [described([BLANK, first, BLANK, second, third], 0)])
    assert (file.starts.tolist(), file.sure.tolist()) == ([True, True, False], [True, True, False])


def test_no_name_or_number_is_kept_however_many_organisations_print_it():
    page = page_of(["Dear Jansen,", "we write to Jansen at jansen@example.org about account 731942 today"] * 2)
    file = described([page], 0)
    kept = " ".join(
        term for region in shared_terms((name, file.words, file.terms) for name in "abcd") for term in region
    )
    assert "account" in kept and "dear" in kept
    assert "jansen" not in kept and "731942" not in kept


def test_numpy_gives_the_odds_of_the_trained_network():
    generalist, rng = Generalist.load(GENERAL_FOLDER), random.Random(0)
    model, arrays = load_model(GENERAL_FOLDER), generalist.arrays
    pages = Pages([model.encode(document("lease", rng.randrange(99)) * times)["page"] for times in (1, 3, 2)])
    rows = np.random.default_rng(0).normal(size=(len(pages.index), len(generalist.features))).astype(np.float32)
    places = torch.from_numpy(np.stack([pages.index - pages.low, pages.high - pages.index - 1], axis=1))
    scaled, theirs = torch.from_numpy(np.clip((rows - arrays["centre"]) / arrays["spread"], -LIMIT, LIMIT)), []
    for member in range(len(arrays["out.bias"])):
        trained = seam_network.Network(rows.shape[1])
        trained.load_state_dict({name: torch.from_numpy(arrays[name][member]) for name in trained.state_dict()})
        theirs.append(trained(scaled, places).detach().numpy())
    assert network_odds(arrays, rows, pages) == pytest.approx(np.mean(theirs, axis=0), abs=1e-3)
