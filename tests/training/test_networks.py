"""The thesis's nine networks: their shape, their training and their saved form."""

import numpy as np
import pandas as pd
import pymupdf
import pytest
import torch
from scipy import sparse
from support import docseam, json_lines
from torch import nn

from docseam.errors import UsageError
from docseam.models.model import FAMILIES, Card, load_model
from docseam.models.vocabulary import Vocabulary
from docseam.models.window import windows_over
from docseam.pages.reader import read_page
from docseam.runtime.workers import Workers
from docseam.splitting.splitter import Splitter
from docseam.training.batches import Batches, on_device
from docseam.training.gradcam import TYPE, heat_maps
from docseam.training.networks import ImageEncoder, TextEncoder, WindowNetwork, load_network, save_network
from docseam.training.window import Losses, best_epoch, train_window
from docseam.workspace.paths import Workspace
from docseam.workspace.settings import params_of

THOUSANDS = dict(zip(FAMILIES["window"], (125, 127, 129, 187, 200, 211, 311, 325, 339), strict=True))  # thesis, 6.1
TYPES = ("deed", "invoice", "letter")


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


@pytest.mark.parametrize("training", [True, False])
def test_the_cnn_s_short_cuts_change_neither_features_nor_gradients(training):
    torch.manual_seed(0)
    encoder, images = ImageEncoder(0).train(training), torch.randint(256, (3, 90, 60, 3), dtype=torch.uint8)
    plain = 1 - images.permute(0, 3, 1, 2) / 255
    for block in encoder.blocks:
        plain = nn.functional.max_pool2d(nn.functional.conv2d(plain, block.weight, block.bias), 2).relu()
    ours = encoder.page(images, None)
    torch.testing.assert_close(ours, plain.flatten(1))
    gradients = (torch.autograd.grad(features.sum(), list(encoder.parameters())) for features in (ours, plain))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_the_text_encoder_is_an_elman_rnn():
    torch.manual_seed(0)
    encoder, elman, words = TextEncoder(20), nn.RNN(20, 75, nonlinearity="relu", batch_first=True), torch.rand(2, 4, 20)
    theirs = (encoder.input.weight * encoder.gain, encoder.recurrent.weight, encoder.input.bias, encoder.recurrent.bias)
    elman.load_state_dict(dict(zip(elman.state_dict(), theirs, strict=True)))
    torch.testing.assert_close(encoder.window(encoder.page(None, words)), elman(words)[0])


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
    images, words, positions, *_ = Batches(pages, windows.query("use == 'final'"), TYPES, 2, 30)[0]
    assert len(images) == 33  # 30 windows of 4 pages: pages 0 to 31, and the padding
    assert torch.equal(images[positions[5]], pages.images[4:8])
    assert (images[positions[0, 0]] == 255).all()
    assert not words[positions[0, 0]].any()


def test_the_losses_weigh_three_to_one_and_pass_over_pages_without_a_type(merged, params):
    pages, windows = merged
    network = WindowNetwork("rnn-1", 16, 3).to(pages.words.device)
    for head in (network.cut_head, network.type_head):
        nn.init.zeros_(head[-1].weight), nn.init.zeros_(head[-1].bias)
    losses = Losses(network, params.window.model_dump())
    assert losses(*Batches(pages, windows, TYPES, 1, 8)[0]).tolist() == pytest.approx([3 * np.log(2), np.log(3)])
    assert losses(*Batches(pages, windows.assign(type=""), (), 1, 8)[0]).tolist() == pytest.approx([3 * np.log(2), 0])


def train(merged, params, checkpoints=None, name="rnn-1", **changes):
    return train_window(name, *merged, TYPES, params.window.model_dump() | changes, 0, checkpoints)


def test_repeats_keep_the_seed_and_epoch_with_the_lowest_validation_loss(merged, params):
    trained = train(merged, params, repeats=2, max_epochs=5, learning_rate=0.02)
    kept, other = (best_epoch(epochs)["validation_loss"] for epochs in trained.histories)
    assert kept < other < 0.5  # guessing costs 3.2
    pages, windows = merged
    batches = Batches(pages, windows.query("use == 'validation'"), TYPES, 1, 100)
    losses = Losses(trained.networks["selection"], params.window.model_dump()).to(pages.words.device).eval()
    assert losses(*batches[0]).sum().item() == pytest.approx(kept, rel=0.1, abs=1e-3)
    selection, final = (network.cut_head[1].weight.cpu() for network in trained.networks.values())
    assert not torch.equal(selection, final)


def test_a_resumed_run_ends_as_an_unbroken_one_does(merged, params, tmp_path, capsys):
    unbroken = train(merged, params, max_epochs=3)
    train(merged, params, tmp_path, max_epochs=2)
    for done in (2, 3):
        capsys.readouterr()
        resumed = train(merged, params, tmp_path, max_epochs=3)
        said = capsys.readouterr().err
        assert f"resuming after epoch {done}" in said
        assert "epoch 1:" not in said
        assert resumed.histories == unbroken.histories
        for fit, network in unbroken.networks.items():
            torch.testing.assert_close(resumed.networks[fit].state_dict(), network.state_dict(), atol=0, rtol=0)
    assert train(merged, params, tmp_path, max_epochs=1).histories == [unbroken.histories[0][:1]]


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


def saved(name, folder, params):
    torch.manual_seed(0)
    network = WindowNetwork(name, len(TYPES), len(TYPES))
    for weights in network.parameters():
        weights.data *= 2  # so that pages get clearly different answers
    Card(name, TYPES, params.reading).save(folder)
    Vocabulary(dict.fromkeys(TYPES, 1.0)).save(folder)
    save_network(network, folder)
    return network


@pytest.mark.parametrize("name", THOUSANDS)
def test_each_network_splits_as_its_torch_weights_decide(name, bundle, workers, params, tmp_path):
    network = saved(name, tmp_path, params)
    torch.testing.assert_close(load_network(tmp_path).state_dict(), network.state_dict())
    with pymupdf.open(bundle) as document:
        read = [read_page(page, params.reading) for page in document]
    vectors = sparse.csr_array(Vocabulary.load(tmp_path).vectors(read))
    images, words = (part.cpu() for part in on_device(np.stack([page.thumbnail for page in read]), vectors))
    cuts, types = network(images, words, torch.tensor(windows_over(np.arange(7), network.context) % 8))
    expected = [1, *cuts.softmax(1)[:-1, 1].tolist()]
    assert np.ptp(expected[1:]) > 1e-3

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
    network = WindowNetwork("cnn-1", 1, 2).eval()
    for name, weights in network.named_parameters():  # any ink speaks for the first type
        weights.data = weights.data.abs() * name.endswith("weight")
    network.type_head[-1].weight.data[1] = 0
    images = torch.full((2, 90, 60, 3), 255, dtype=torch.uint8)
    images[:, 4:12, 4:12] = 0
    heat = heat_maps(network, images, torch.zeros(2, 1), TYPE)
    assert heat.shape == (4, 2, 90, 60)
    assert heat[:, 0, :14, :14].max(axis=(1, 2)) == pytest.approx(1)
    assert not heat[:, 0, 50:78, :46].any()
    assert not np.nan_to_num(heat[:, 1]).any()  # the next page has no say in this one's type
    assert np.isnan(heat[:, :, 78:]).all()
