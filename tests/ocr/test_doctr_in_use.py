"""docTR through training and `split`, and a GPU that is there but does not work."""

import json
import re

import cv2
import numpy as np
import pandas as pd
import pymupdf
import pytest
import torch
from doctr import models
from printing import printed_page
from support import docseam, json_lines

from docseam.ocr import device, doctr
from docseam.ocr.names import settings_named
from docseam.pipeline import data
from docseam.pipeline.stages import augment, dedupe, ingest, partition, read, rescan, train_svm, vectorize
from docseam.runtime.workers import InProcess
from docseam.workspace.configuring import configured
from docseam.workspace.paths import Workspace

PAGE, _ = printed_page()


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    """Two small repositories, whose networks see one word that fills the page and read it as `x`."""
    folder = tmp_path_factory.mktemp("doctr")
    detector = models.db_mobilenet_v3_large(pretrained_backbone=False)
    recogniser = models.crnn_mobilenet_v3_small(pretrained_backbone=False, vocab="xy")
    configs = {
        "finder": (detector, detector.prob_head[-1], {"arch": "db_mobilenet_v3_large", "input_shape": [3, 128, 128]}),
        "reader": (recogniser, recogniser.linear, {"arch": "crnn_mobilenet_v3_small", "vocab": "xy"}),
    }
    for name, (network, last, config) in configs.items():
        last.weight.data.zero_()
        last.bias.data[0] = 20
        (folder / "own" / name).mkdir(parents=True)
        torch.save(network.state_dict(), folder / "own" / name / "pytorch_model.bin")
        (folder / "own" / name / "config.json").write_text(json.dumps(config))
    return folder


def test_the_opencv_that_is_installed_beside_doctr_needs_no_screen():
    assert re.search(r"GUI:\s+NONE", cv2.getBuildInformation())


@pytest.mark.slow
def test_a_model_is_trained_with_doctr_and_splits_with_it(weights, tmp_path, monkeypatch):
    """Training's stages run in this process, since each worker would spend seconds on loading torch."""
    rng = np.random.default_rng(0)
    for number in range(6):
        kind = ("deed", "invoice")[number % 2]
        (tmp_path / "archive" / kind).mkdir(parents=True, exist_ok=True)
        with pymupdf.open() as document:
            text = " ".join(f"{kind} word{word}" for word in rng.integers(1000, size=40))
            document.new_page().insert_textbox((50, 50, 500, 700), text)
            if kind == "deed":
                document.new_page().insert_image((0, 0, 595, 842), pixmap=document[0].get_pixmap())
            document.save(tmp_path / "archive" / kind / f"{number}.pdf")
    settings = ["ocr.engine=doctr", f"ocr.weights={weights}", "ocr.detector=own/finder", "ocr.recogniser=own/reader"]
    (workspace := tmp_path / "workspace").mkdir()
    params = configured(
        Workspace(workspace), [tmp_path / "archive"], "svm", [*settings, "augment.min_pages=3", "augment.ocr=true"]
    ).checked()
    monkeypatch.chdir(workspace)
    monkeypatch.setattr(read, "workers_at", lambda: InProcess(tmp_path))
    ingest.run(params, "archive")
    data.VECTORS.mkdir()
    for stage in (dedupe, read, partition, rescan, augment, vectorize):
        stage.run(params)
    train_svm.run(params, "svm")
    for table in (data.PAGES, data.RESCANNED, data.AUGMENTED):
        assert set(pd.read_parquet(table).query("ocr")["text"]) == {"x"}

    options = "--model", workspace / data.MODELS / "svm" / "final", "--out", tmp_path / "out", "--workers", 1
    [line] = json_lines(docseam("split", tmp_path / "archive/deed/0.pdf", *options, "--searchable", "--json"))
    with pymupdf.open(line["documents"][-1]["path"]) as part:
        assert part[-1].get_text().split() == ["x"]


@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a machine on which torch finds no working card")
@pytest.mark.parametrize(("status", "warnings"), [(device.NO_DEVICE, 0), (0, 1), (803, 1)])
def test_a_card_that_does_not_work_is_passed_over_with_a_warning(status, warnings, monkeypatch, caplog):
    monkeypatch.setattr(device, "_driver_status", lambda: status)
    assert device.usable_gpu() is None
    assert caplog.text.count("The GPU cannot be used, so the CPU takes over") == warnings


@pytest.mark.skipif(not torch.version.cuda, reason="torch was built without CUDA")
def test_doctr_leaves_a_card_that_does_not_take_its_weights(weights, monkeypatch, caplog):
    monkeypatch.setattr(doctr, "usable_gpu", lambda: "cuda:99")
    engine = doctr.load(settings_named("doctr:own/finder+own/reader", weights))
    [line] = engine.read(PAGE)
    assert (engine.device, line.words[0].text) == ("cpu", "x")
    assert "the CPU takes over" in caplog.text
