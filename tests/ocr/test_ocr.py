"""The OCR engines, on pages drawn here."""

import json
import random
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from printing import PRINTED, needs_tesseract, printed_page
from support import docseam, json_lines

from docseam.bench.ocr import DETECTORS, RECOGNISERS
from docseam.errors import UsageError
from docseam.ocr import doctr, ppocr, tesseract
from docseam.ocr.engine import Word, load_engine
from docseam.ocr.geometry import corners_of, tilt_of
from docseam.ocr.names import settings_named
from docseam.ocr.ppocr import skimming
from docseam.ocr.ppocr.recognition import UNKNOWN, Networks, read_lines

PAGE, WORDS = printed_page()


def texts(lines):
    return [" ".join(word.text for word in line.words) for line in sorted(lines, key=lambda line: line.corners[0, 1])]


@pytest.fixture
def engine():
    return load_engine(settings_named("ppocr"))


@pytest.fixture(scope="module")
def one_torch_thread():
    """As in a worker. More would only spin while other tests hold the cores."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize("name", ["ppocr", "ppocr:f32", pytest.param("tesseract", marks=needs_tesseract)])
def test_engines_read_lines_and_place_their_words(name):
    engine = load_engine(settings_named(name))
    lines = engine.read(PAGE)
    assert texts(lines) == PRINTED
    boxes = {word["text"]: word["box"] for word in WORDS}
    for line in lines:
        for word in line.words:
            x, y = line.corners[[0, 3]].mean(axis=0) + (line.corners[1] - line.corners[0]) * (word.start + word.end) / 2
            left, top, right, bottom = boxes[word.text]
            assert left < x < right and top < y < bottom and 0.5 < word.confidence <= 1
    assert engine.read(np.full((300, 200), 255, np.uint8)) == []


@pytest.mark.parametrize("degrees", [-5, 4])
def test_tilted_lines(engine, degrees):
    turn = cv2.getRotationMatrix2D((400, 200), degrees, 1)
    lines = engine.read(cv2.warpAffine(PAGE, turn, PAGE.shape[::-1], borderValue=255))
    assert texts(lines) == PRINTED
    assert np.degrees(tilt_of(np.array([line.corners for line in lines]))) == pytest.approx(-degrees, abs=0.7)


def test_a_white_on_black_line_among_others(engine):
    page = PAGE.copy()
    page[115:195] = 255 - page[115:195]
    assert texts(engine.read(page)) == PRINTED


def test_picked_lines_alone_are_read_without_their_cut_words(monkeypatch):
    engine = load_engine(settings_named("ppocr:f32"))  # which letter int8 misreads depends on the processor
    monkeypatch.setattr(engine, "care", skimming.Care(2, 2, True))  # the large recogniser checks every word

    def pick(corners):
        return np.array([[0, 1], [0, 0], [0, 0.6], [0.4, 1]])[corners[:, 0, 1].argsort().argsort()]

    whole, nothing, start, end = texts(engine.read(PAGE, pick))
    assert (whole, nothing) == (PRINTED[0], "")
    assert start and PRINTED[2].startswith(f"{start} ")
    assert end and PRINTED[3].endswith(f" {end}")


def every_line(corners):
    return np.tile([0.0, 1.0], (len(corners), 1))


@pytest.mark.parametrize("degrees", [0, 3])
def test_the_skimmer_alone_finds_and_reads_clean_print(engine, monkeypatch, degrees):
    monkeypatch.setattr(engine, "care", skimming.Care(0, 0, False))
    monkeypatch.setattr(engine, "networks", None)
    page = cv2.warpAffine(PAGE, cv2.getRotationMatrix2D((400, 200), degrees, 1), PAGE.shape[::-1], borderValue=255)
    read = [text for text in texts(engine.read(page, every_line)) if len(text) > 1]  # a dot may pass for a line
    assert all(SequenceMatcher(None, *pair).ratio() > 0.9 for pair in zip(read, PRINTED, strict=True))


@pytest.mark.parametrize("seed", range(4))
def test_doubted_words_are_read_again_and_keep_their_place(monkeypatch, seed):
    engine, rng = load_engine(settings_named("ppocr:f32")), random.Random(seed)

    def garbled(networks, image, corners):
        lines = read_lines(networks, image, corners)
        if networks is not engine.skimmer:
            return lines
        return [tuple(map(at_times_doubted, words)) for words in lines]

    def at_times_doubted(word):
        kept = word.text in " ".join(PRINTED).split() and rng.random() < 0.6
        return word if kept else word._replace(text="?", confidence=0.1)

    monkeypatch.setattr(skimming, "read_lines", garbled)
    lines = engine.read(PAGE, every_line)
    assert texts(lines) == PRINTED
    for line in lines:
        middles = [0, *((word.start + word.end) / 2 for word in line.words), 1]
        assert middles == sorted(middles)


def test_a_word_that_is_surely_read_elsewhere_needs_less_confidence_but_a_number_does_not():
    words = [
        Word(text, 0, 1, confidence) for text, confidence in [("Deed", 0.6), ("deed", 0.2), ("dead", 0.6), ("12", 0.6)]
    ]
    assert [skimming.THOROUGH.doubts(word, {"deed", "12"}) for word in words] == [False, True, True, True]


@pytest.mark.parametrize(("again", "reread"), [("deed", False), ("dead", True)])
def test_among_many_doubts_a_word_stands_if_a_second_try_agrees(monkeypatch, again, reread):
    count, answers = skimming.THOROUGH.most_doubts + 1, iter([("deed", 0.6), (again, 0.6), ("large", 1)])

    def answer(networks, image, corners):
        text, confidence = next(answers)
        return [(Word(text, 0, 1, confidence),)] * len(corners)

    monkeypatch.setattr(skimming, "read_lines", answer)
    corners = corners_of(np.tile([0, 0, 96, 32], (count, 1)))
    read = skimming.skim(None, None, PAGE, corners, every_line(corners), skimming.THOROUGH)
    assert [word.text for [word] in read] == ["large" if reread else "deed"] * count


def test_haste_rereads_only_doubted_numbers():
    words = [Word(*given) for given in [("deed", 0, 1, 0.1), ("12", 0, 1, 0.1), ("12", 0, 1, 0.8), (UNKNOWN, 0, 1, 0)]]
    assert list(map(skimming.HASTY.doubts, words)) == [False, True, False, False]
    assert all(map(skimming.THOROUGH.doubts, words))


def test_haste_rereads_what_may_be_a_date_but_no_amount():
    dates, amounts = ["12/31/2024", "24,1981", "3.4.21"], ["$0.00", "24,471.30", "708-672-7732"]
    words = [Word(text, 0, 1, 0.1) for text in dates + amounts]
    assert [word.text for word in words if skimming.HASTY.doubts(word)] == dates
    assert all(map(skimming.THOROUGH.doubts, words))


@pytest.mark.parametrize(("wary", "confidence"), [(False, 1), (True, 0.6)])
def test_a_letter_that_was_nearly_read_lowers_a_wary_confidence(wary, confidence):
    frames = np.tile([1.0, 0, 0, 0, 0], (32, 1))
    frames[[2, 3, 5, 8]] = [[0, 1, 0, 0, 0], [0.7, 0.3, 0, 0, 0], [0.6, 0, 0.4, 0, 0], [0, 0, 0, 1, 0]]
    networks = Networks(None, lambda strips: [frames], ["", "a", "b", "c", " "], "cpu", wary=wary)
    [[word]] = read_lines(networks, PAGE, corners_of(np.array([0, 0, 96, 32])))
    assert (word.text, word.confidence) == ("ac", confidence)  # the fringe of the a costs nothing


def test_known_places_are_read_and_no_others(engine):
    [second] = [line.corners for line in engine.read(PAGE) if texts([line]) == PRINTED[1:2]]
    assert texts(engine.read(PAGE, places=second[None])) == PRINTED[1:2]


def test_a_folder_of_ppocr_weights(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    settings, (detector, recogniser) = settings_named("ppocr:f32", tmp_path), engine.files
    shutil.copy(recogniser, tmp_path / "my_rec.onnx")
    with pytest.raises(UsageError, match=r"exactly one \*det\*"):
        ppocr.load(settings)
    for wrong in (b"not a network", recogniser.read_bytes()):
        (tmp_path / "my_det.onnx").write_bytes(wrong)
        with pytest.raises(UsageError, match=r"my_det\.onnx is not the PP-OCR network"):
            ppocr.load(settings)
    shutil.copy(detector, tmp_path / "my_det.onnx")
    own = ppocr.load(settings)
    assert own.skimmer is None and texts(own.read(PAGE, every_line)) == PRINTED


def test_the_gpu_runner_agrees_with_openvino(engine, one_torch_thread):
    """Without a GPU, torch runs the same code on the CPU."""
    from docseam.ocr.ppocr import gpu, networks

    own, reference = gpu.load_networks(*engine.files, engine.device), networks.load_networks(*engine.files, "f32")
    assert np.mean((own.detector(PAGE[:128, :256]) > 0) != (reference.detector(PAGE[:128, :256]) > 0)) < 0.002
    strips = [PAGE[top : top + 32, 56:][:, :width] for top, width in [(60, 256), (140, 512), (220, 256), (300, 256)]]
    for frames, expected in zip(own.recogniser(strips), reference.recogniser(strips), strict=True):
        np.testing.assert_allclose(frames, expected, atol=0.02)


def test_reading_on_a_cpu_loads_no_torch(engine, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    script = (
        "import sys; from docseam.ocr import names, ppocr\n"
        "print(ppocr.load(names.settings_named('ppocr')).device, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["cpu", "False"]


@needs_tesseract
def test_read_takes_another_engine_and_turns_pages_upright(tmp_path):
    for turns in (1, 2):
        Image.fromarray(np.rot90(PAGE, turns)).save(tmp_path / f"{turns}.png")
    results = json_lines(docseam("read", tmp_path, "--engine", "tesseract", "--workers", 1, "--json"))
    assert [result["pages"][0]["text"].splitlines() for result in results] == [PRINTED] * 2


@needs_tesseract
def test_a_folder_of_tesseract_languages(tmp_path):
    settings = settings_named("tesseract", tmp_path)
    with pytest.raises(UsageError, match="holds no LANGUAGE"):
        tesseract.load(settings)
    installed = re.search('"(.+)"', subprocess.check_output(["tesseract", "--list-langs"], text=True))[1]
    shutil.copy(Path(installed, "eng.traineddata"), tmp_path / "own.traineddata")
    assert texts(tesseract.load(settings).read(PAGE)) == PRINTED
    (tmp_path / "nld.traineddata").write_text("a broken download")
    with pytest.raises(UsageError, match="cannot load a language"):
        tesseract.load(settings)


def test_a_missing_tesseract_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="install tesseract-ocr"):
        tesseract.load(settings_named("tesseract"))


@pytest.mark.parametrize("name", ["", "easyocr", "ppocr:int4", "doctr:db_resnet50"])
def test_unknown_engines(name):
    with pytest.raises(UsageError, match="is no engine"):
        settings_named(name)


def save_doctr(path, architecture, letter="x", **options):
    """Weights that see one word filling the page and read it as the letter: random ones would not."""
    import torch
    from doctr import models

    network = getattr(models, architecture)(pretrained_backbone=False, **options)
    detects = architecture in DETECTORS
    last = network.prob_head[-1] if detects else network.linear
    with torch.no_grad():
        last.weight.zero_()
        last.bias[0 if detects else network.vocab.index(letter)] = 20
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(network.state_dict(), path)


@pytest.fixture(scope="module")
def weights(tmp_path_factory, one_torch_thread):
    from doctr.models.detection.differentiable_binarization.pytorch import default_cfgs

    folder = tmp_path_factory.mktemp("doctr")
    for architecture in DETECTORS:
        save_doctr(folder / f"{architecture}-0a1b2c3d.pt", architecture)  # as the publisher names them
    for architecture, letter in zip(RECOGNISERS, "abc", strict=True):
        save_doctr(folder / f"{architecture}.pt", architecture, letter)
    with pytest.MonkeyPatch.context() as patch:
        for architecture in DETECTORS:
            patch.setitem(default_cfgs[architecture], "input_shape", (3, 128, 128))  # 1,024 takes seconds a page
        yield folder


@pytest.mark.parametrize(("detector", "recogniser"), [(0, 1), (1, 0), (1, 2)])
def test_doctr_reads_with_the_saved_weights(weights, detector, recogniser):
    settings = settings_named(f"doctr:{DETECTORS[detector]}+{RECOGNISERS[recogniser]}", weights)
    [line] = doctr.load(settings).read(PAGE)
    assert texts([line]) == ["abc"[recogniser]]
    np.testing.assert_allclose(line.corners[[0, 2]], [(0, 0), PAGE.shape[::-1]], atol=2)


def test_doctr_takes_a_repository_from_a_folder_or_the_hub(weights, tmp_path, monkeypatch):
    from huggingface_hub import constants

    copy = weights / "owner" / "reader"
    save_doctr(copy / "pytorch_model.bin", RECOGNISERS[1], "ß", vocab="aß")
    config = {"arch": RECOGNISERS[1], "task": "recognition", "vocab": "aß", "input_shape": [3, 32, 128]}
    (copy / "config.json").write_text(json.dumps(config))
    settings = settings_named(f"doctr:{DETECTORS[1]}+owner/reader", weights)
    assert texts(doctr.load(settings).read(PAGE)) == ["ß"]

    cached = tmp_path / "models--owner--reader"
    shutil.copytree(copy, cached / "snapshots" / ("a" * 40))
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("a" * 40)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert doctr._network("recognition", "owner/reader", None).vocab == "aß"
    for detector, cause in [("owner/reader", "is not one of db_"), ("owner/absent", "from Hugging Face")]:
        with pytest.raises(UsageError, match=cause):
            doctr.load(replace(settings, weights=None, detector=detector))


def test_doctr_refuses_missing_or_mismatched_weights(weights, tmp_path):
    settings, path = settings_named(f"doctr:{DETECTORS[1]}+{RECOGNISERS[1]}", tmp_path), tmp_path / f"{DETECTORS[1]}.pt"
    with pytest.raises(UsageError, match=f"must hold one {path.name}"):
        doctr.load(settings)
    for wrong in (b"", b"<html>403</html>", (weights / f"{RECOGNISERS[1]}.pt").read_bytes()):
        path.write_bytes(wrong)
        with pytest.raises(UsageError, match=f"detection model {DETECTORS[1]} could not be loaded"):
            doctr.load(settings)
    with pytest.raises(UsageError, match="detection_predictor is not one of"):
        doctr.load(replace(settings, detector="detection_predictor"))
