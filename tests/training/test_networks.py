"""The thesis's nine networks: their shape, their training and their saved form."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pymupdf
import pytest
import torch
from scipy import sparse
from support import docseam, json_lines
from torch import nn

from docseam.corpus.corpus import ORIGINAL
from docseam.errors import UsageError
from docseam.models.model import FAMILIES, Card, load_model
from docseam.models.vocabulary import Vocabulary
from docseam.models.window import windows_over
from docseam.ocr import device
from docseam.pages.reader import read_page
from docseam.pages.table import to_table
from docseam.pipeline import data
from docseam.pipeline.stages import merge, vectorize
from docseam.pipeline.stages import train_window as stage
from docseam.runtime.files import read_json
from docseam.runtime.workers import Workers
from docseam.splitting.splitter import Splitter
from docseam.training.batches import Batches, on_device
from docseam.training.distortion import warped, without_some_words
from docseam.training.gradcam import TYPE, heat_maps
from docseam.training.networks import SEEN, Noise, TextEncoder, WindowNetwork, load_network, save_network
from docseam.training.window import Lessons, Losses, Training, best_epoch, train_window
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import ParamsFile, params_of

THOUSANDS = dict(zip(FAMILIES["window"], (125, 127, 129, 187, 200, 211, 311, 325, 339), strict=True))  # thesis, 6.1
TYPES = ("deed", "invoice", "letter")
RELEASED = Path(__file__).parents[1] / "released" / "window"


@pytest.fixture(autouse=True)
def one_thread():
    """On data this small, more threads only wait for each other."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def params(tmp_path_factory):
    return params_of(Workspace(tmp_path_factory.mktemp("empty")))


@pytest.mark.parametrize("name", THOUSANDS)
def test_parameter_counts_are_the_thesis_s(name):
    count = sum(weights.numel() for weights in WindowNetwork(name, 1500, 28).parameters())
    assert count == pytest.approx(1000 * THOUSANDS[name], rel=0.01)


def test_a_trained_cnn_folds_into_the_thesis_s_four_plain_blocks():
    torch.manual_seed(0)
    network, images = WindowNetwork("cnn-1", 1, 2), torch.randint(256, (3, 90, 60, 3), dtype=torch.uint8)
    for _ in range(30):  # the normalisation learns its means
        network.encode(images, images)
    folded = network.folded()
    assert not list(folded.buffers())
    plain = nn.functional.interpolate(1 - images.permute(0, 3, 1, 2) / 255, SEEN, mode="bilinear")
    for block in folded.parts[0].blocks:
        plain = nn.functional.max_pool2d(nn.functional.conv2d(plain, block.weight, block.bias), 2).relu()
    assert plain.std() > 0.1
    for own in (network.eval(), folded):
        torch.testing.assert_close(own.encode(images, images), plain.flatten(1), atol=1e-3, rtol=1e-3)


def test_the_text_encoder_is_an_elman_rnn():
    torch.manual_seed(0)
    encoder, elman, words = TextEncoder(20, Noise()), nn.RNN(20, 75, nonlinearity="relu"), torch.rand(4, 20)
    theirs = (encoder.input.weight * encoder.gain, encoder.recurrent.weight, encoder.input.bias, encoder.recurrent.bias)
    elman.load_state_dict(dict(zip(elman.state_dict(), theirs, strict=True)))
    roots = (words / words.sum(1, keepdim=True)).sqrt()
    torch.testing.assert_close(encoder.window(encoder.page(None, words)[None])[0], elman(roots)[0])


def test_distortions_keep_what_the_labels_speak_of():
    torch.manual_seed(0)
    lost = 1 - without_some_words(torch.ones(200, 1000), 0.8).mean(1)
    assert (lost.min(), lost.mean(), lost.max()) == pytest.approx((0, 0.4, 0.8), abs=0.05)

    ink = torch.zeros(20, 3, 90, 60)
    ink[:, :, 20:40, 10:30] = 1
    torch.testing.assert_close(warped(ink, 0), ink, atol=1e-4, rtol=0)
    overlap = (warped(ink, 0.05) * ink).sum((1, 2, 3)) / ink[0].sum()
    assert overlap.min() > 0.6 and len(overlap.unique()) > 15


@pytest.fixture(scope="module")
def merged():
    """A bundle of 300 pages. One word gives a page's type away, and another that it is a document's first."""
    rng = np.random.default_rng(0)
    first = np.append(True, rng.random(299) < 0.5)
    kinds = rng.integers(3, size=300)[np.cumsum(first) - 1]
    words = np.column_stack([np.eye(3)[kinds], first, rng.random((300, 12)) / 4])
    pages = on_device(rng.integers(256, size=(300, 90, 60, 3), dtype=np.uint8), sparse.csr_array(words))
    rows = windows_over(np.arange(300), 3).tolist()
    windows = pd.DataFrame({"rows": rows, "cut": [*first[1:], True], "type": np.array(TYPES)[kinds]})
    parts = {"selection": windows[:200], "validation": windows[200:], "final": windows}
    return pages, pd.concat(part.assign(use=use) for use, part in parts.items())


def test_a_batch_holds_each_page_once_and_white_beyond_a_file_s_ends(merged):
    pages, windows = merged
    images, words, positions, *_ = Batches(pages, windows.query("use == 'final'"), TYPES, "hybrid-2", 30, 30)[0]
    assert len(images) == 33  # 30 windows of 4 pages: pages 0 to 31, and the padding
    assert torch.equal(images[positions[5]], pages.images[4:8])
    assert (images[positions[0, 0]] == 255).all()
    assert not words[positions[0, 0]].any()


@pytest.mark.parametrize(("name", "size", "seen"), [("hybrid-1", 100, 20), ("cnn-1", 20, 21)])
def test_a_batch_has_few_pictures_and_every_page_s_gets_its_turn(merged, name, size, seen):
    pages, windows = merged
    batches = Batches(pages, windows.query("use == 'final'"), TYPES, name, 100, 20)
    assert [(len(images), len(cuts)) for images, _, _, cuts, _ in batches] == [(seen, size)] * 3
    torch.manual_seed(0)
    pairs = [(images, words) for _ in range(40) for images, words, *_ in batches]
    shown = {(image.sum().item(), *own.tolist()) for pair in pairs for image, own in zip(*pair, strict=False)}
    every = [(image.sum().item(), *own.tolist()) for image, own in zip(*pages, strict=True)]
    assert set(every[:-1]) <= shown <= set(every)


def test_the_losses_have_their_weights_and_pass_over_pages_without_a_type(merged, params):
    pages, windows = merged
    network = WindowNetwork("rnn-1", 16, 3).to(pages.words.device)
    for head in (network.cut_head, network.type_head):
        nn.init.zeros_(head[-1].weight), nn.init.zeros_(head[-1].bias)
    losses = Losses(network, params.window.model_dump() | {"cut_loss_weight": 3})
    typed, untyped = (Batches(pages, windows, types, "rnn-1", 8, 8)[0] for types in (TYPES, ()))
    assert losses(*typed).tolist() == pytest.approx([3 * np.log(2), np.log(3)])
    assert losses(*untyped).tolist() == pytest.approx([3 * np.log(2), 0])


def train(merged, params, checkpoints=None, name="rnn-1", **changes):
    settings = params.window.model_dump() | {"batch_size": 32} | changes
    return train_window(Lessons(name, *merged, TYPES, settings), 0, checkpoints)


def test_repeats_keep_the_seed_and_epoch_with_the_lowest_validation_loss(merged, params):
    trained = train(merged, params, repeats=2, max_epochs=8, learning_rate=0.01, word_dropout=0, batch_size=16)
    kept, other = (best_epoch(epochs)["validation_loss"] for epochs in trained.histories)
    assert kept < other < 1.3  # guessing costs 2.5, and smoothed labels 0.7 at best
    pages, windows = merged
    batches = Batches(pages, windows.query("use == 'validation'"), TYPES, "rnn-1", 100, 100)
    losses = Losses(trained.networks["selection"], params.window.model_dump()).to(pages.words.device).eval()
    assert losses(*batches[0]).sum().item() == pytest.approx(kept, rel=0.02, abs=1e-3)
    selection, final = (network.cut_head[1].weight.cpu() for network in trained.networks.values())
    assert not torch.equal(selection, final)


def test_a_resumed_run_ends_as_an_unbroken_one_does(merged, params, tmp_path, capsys, monkeypatch):
    unbroken = train(merged, params, max_epochs=3)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Training, "on_validation_end", lambda self: 1 / (self.current_epoch - 2))
        train(merged, params, tmp_path, max_epochs=3)
    for done in (2, 3):
        capsys.readouterr()
        resumed = train(merged, params, tmp_path, max_epochs=3)
        said = capsys.readouterr().err
        assert f"resuming after epoch {done}" in said
        assert "epoch 1:" not in said
        assert resumed.histories == unbroken.histories
        for fit, network in unbroken.networks.items():
            torch.testing.assert_close(resumed.networks[fit].state_dict(), network.state_dict(), atol=0, rtol=0)


def test_a_slurm_job_of_many_tasks_trains_as_one_process(merged, params, tmp_path, monkeypatch):
    job = {"JOB_NAME": "train", "JOB_ID": "7", "NTASKS": "8", "NNODES": "2", "PROCID": "5", "LOCALID": "1"}
    for key, value in job.items():
        monkeypatch.setenv(f"SLURM_{key}", value)
    assert len(train(merged, params, tmp_path, max_epochs=1).histories[0]) == 1
    assert list(tmp_path.rglob("*.ckpt"))  # only the first task of a launch would save


def test_a_run_that_diverges_names_the_remedy(merged, params):
    with pytest.raises(UsageError, match=r"window\.learning_rate"):
        train(merged, params, learning_rate=1e30)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "bundle.pdf"
    with pymupdf.open() as document:
        for number in range(7):
            page = document.new_page()
            page.insert_textbox((50, 60 * number, 500, 800), f"this {TYPES[number % 3]} says little " * 20, fontsize=20)
        document.save(path)
    return path


@pytest.fixture(scope="module")
def workers():
    with Workers(1) as pool:
        yield pool


@pytest.fixture(scope="module")
def read(bundle, params):
    with pymupdf.open(bundle) as document:
        return [read_page(page, params.reading) for page in document]


def run_stages(pages, types):
    """The line of an `rnn-1` that the stages make, in the current folder, of documents of one page."""
    names = [f"document {number}" for number in range(len(pages))]
    table = to_table(pages).append_column("document", [names]).append_column("version", pa.repeat(ORIGINAL, len(pages)))
    data.save_pages(table, data.PAGES), data.save_pages(table[:0], data.AUGMENTED), data.VECTORS.mkdir(exist_ok=True)
    partitions = ["validation"] * 3 + ["train"] * (len(pages) - 3)
    columns = {"id": names, "type": types, "group": names, "pages": 1, "partition": partitions}
    pd.DataFrame(columns).to_parquet(data.DOCUMENTS)
    file = ParamsFile(Path("params.yaml"))
    file.assign(["merge.min_windows=600", "window.max_epochs=2", "window.batch_size=32", "vectorize.min_documents=2"])
    vectorize.run(file.checked()), merge.run(file.checked())
    return stage.run(file.checked(), "rnn-1")


@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a machine on which torch finds no working card")
def test_training_leaves_a_card_that_does_not_work_for_the_cpu(read, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr(device, "_driver_status", lambda: 0)
    run_stages(read[:6], TYPES * 2)
    assert "The GPU cannot be used, so the CPU takes over" in caplog.text
    assert load_model(data.MODELS / "rnn-1" / "final").card.types == TYPES


def test_a_retraining_goes_on_from_the_earlier_network_only_if_a_few_documents_were_added(read, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages, types, final = read[:6] * 4, TYPES * 8, data.MODELS / "rnn-1" / "final"
    newcomer = replace(read[0], lines=(read[0].lines[0]._replace(text=f"aaa {TYPES[0]} says little"),))

    def weights(*archive):
        return run_stages(*archive), (final / "network.safetensors").read_bytes()

    afresh, first = weights(pages, types)
    assert "best after epoch" in afresh
    went_on, second = weights([*pages, *[newcomer] * 2], [*types, *TYPES[:1] * 2])
    assert "2 more documents" in went_on and second != first
    model = load_model(final)  # the new word has moved every other's place in the vocabulary
    assert model.decide([model.encode(read[:6])])[0].page_types.tolist() == [0, 1, 2] * 2
    assert weights(pages, types)[1] == first
    for last in TYPES[:2]:  # too many are new, and then one has another label
        assert "best after epoch" in run_stages([*pages, *[newcomer] * 3], [*types, *TYPES[:1] * 2, last])


def test_a_network_that_the_first_release_stored_gives_the_same_answers(read):
    model, expected = load_model(RELEASED / "model"), read_json(RELEASED / "answers.json")
    [verdict] = model.decide([model.encode(read)])
    for name, values in expected.items():
        assert getattr(verdict, name) == pytest.approx(np.array(values), abs=1e-4)


def saved(name, folder, params):
    torch.manual_seed(0)
    network = WindowNetwork(name, len(TYPES), len(TYPES))
    for weights in network.parameters():
        weights.data *= 3  # so that pages get clearly different answers
    Card(name, TYPES, params.reading).save(folder)
    Vocabulary(dict.fromkeys(TYPES, 1.0)).save(folder)
    save_network(network, folder)
    return network.eval()


@pytest.mark.parametrize("name", THOUSANDS)
def test_each_network_splits_as_its_torch_weights_decide(name, bundle, read, workers, params, tmp_path):
    network = saved(name, tmp_path, params)
    torch.testing.assert_close(load_network(tmp_path).state_dict(), network.folded().state_dict())
    vectors = sparse.csr_array(Vocabulary.load(tmp_path).vectors(read))
    images, words = (part.cpu() for part in on_device(np.stack([page.thumbnail for page in read]), vectors))
    cuts, types = network(images, words, torch.tensor(windows_over(np.arange(7), network.context) % 8))
    expected = [1, *cuts.softmax(1)[:-1, 1].tolist()]
    assert np.ptp(expected[1:]) > 5e-4

    model = load_model(tmp_path)
    [verdict] = model.decide([model.encode(read)])
    assert verdict.start_chance == pytest.approx(expected, abs=1e-5)
    assert verdict.page_types.tolist() == types.argmax(1).tolist()
    result = Splitter(tmp_path, workers).split(bundle)
    assert result.start_chance == pytest.approx(expected, abs=1e-3)
    assert [document.first_page for document in result.documents] == (verdict.starts + 1).tolist()


def test_the_command_splits_with_a_network_and_without_torch(bundle, params, tmp_path):
    saved("hybrid-3", tmp_path / "model", params)
    options = "--model", tmp_path / "model", "--out", tmp_path / "out", "--workers", 1, "--json"
    done = docseam("split", bundle, *options, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    [line] = json_lines(done)
    assert line["documents"][-1]["last_page"] == 7
    assert len(list(tmp_path.glob("out/bundle/*.pdf"))) == len(line["documents"])
    assert " torch\n" not in done.stderr


def test_grad_cam_marks_the_ink_that_decides_a_type():
    torch.manual_seed(0)
    network = WindowNetwork("cnn-1", 1, 2).folded()
    for name, weights in network.named_parameters():  # any ink speaks for the first type
        weights.data = weights.data.abs() * name.endswith("weight")
    network.type_head[-1].weight.data[1] = 0
    images = torch.full((2, 90, 60, 3), 255, dtype=torch.uint8)
    images[:, 4:12, 4:12] = 0
    heat = heat_maps(network, images, torch.zeros(2, 1), TYPE)
    assert heat.shape == (4, 2, 90, 60)
    assert heat[:, 0, :16, :16].max(axis=(1, 2)) == pytest.approx(1)
    assert not heat[:, 0, 60:].any()
    assert not heat[:, 1].any()  # the next page has no say in this one's type
