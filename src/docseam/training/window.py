"""Trains a window network on Lightning (thesis, 6.1.5)."""

import logging
import math
import sys
import warnings
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import lightning
import pandas as pd
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.plugins.environments import LightningEnvironment
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR

from docseam.errors import UsageError
from docseam.training.batches import Batches, Pages
from docseam.training.networks import Noise, WindowNetwork

Settings = Mapping[str, Any]  # the `window` section of params.yaml
Epochs = list[dict[str, float]]
LOSSES = ("cut_loss", "type_loss")
WARM_UP = 0.03  # the share of the steps in which the learning rate rises
GENTLY = 0.25  # the share of the learning rate with which a trained network goes on
LEAST_EPOCH = 0.25  # and the least share of an epoch
VALIDATION_BATCH, VALIDATION_WINDOWS = 1024, 4096


class Losses(nn.Module):
    """The two weighted terms of equation 3.3."""

    def __init__(self, network: WindowNetwork, settings: Settings) -> None:
        super().__init__()
        self.network, self.cut_weight, self.type_weight = network, *(settings[f"{name}_weight"] for name in LOSSES)
        self.smoothing = settings["label_smoothing"]

    def forward(self, images: Tensor, words: Tensor, windows: Tensor, cuts: Tensor, types: Tensor) -> Tensor:
        """Return the batch's cut loss and type loss."""
        cut_loss, type_loss = (
            functional.cross_entropy(scores, labels, reduction="sum", label_smoothing=self.smoothing) / len(labels)
            for scores, labels in zip(self.network(images, words, windows), (cuts, types), strict=True)
        )  # not torch's mean, which is no number if no page has a type
        return torch.stack([self.cut_weight * cut_loss, self.type_weight * type_loss])


class Training(lightning.LightningModule):
    """Keeps each epoch's losses, and the weights of the epoch with the lowest validation loss."""

    def __init__(self, network: WindowNetwork, settings: Settings, seed: int) -> None:
        super().__init__()
        self.losses = Losses(network.to(memory_format=torch.channels_last), settings)
        self.settings, self.seed = settings, seed
        self.epochs: Epochs = []
        self.best: dict[str, Tensor] = {}
        self.seen: dict[str, list[Tensor]] = {}

    def configure_optimizers(self) -> Any:
        """Return AdamW, with a learning rate that soon peaks and then falls to nothing."""
        rate, decay = self.settings["learning_rate"], self.settings["weight_decay"]
        optimizer = torch.optim.AdamW(self.parameters(), rate, weight_decay=decay, fused=True)
        steps = self.trainer.estimated_stepping_batches
        falling = LambdaLR(optimizer, lambda step: min(1, (step + 1) / (WARM_UP * steps)) * (1 - step / steps))
        return [optimizer], [{"scheduler": falling, "interval": "step"}]

    def on_train_start(self) -> None:
        if self.device.type == "cuda" and (batches := self.trainer.train_dataloader):
            # A GPU does this little work faster than Python can hand it out, so each pass is replayed as one graph.
            sample = tuple(part.clone() for part in batches[0])
            with self.trainer.precision_plugin.forward_context():
                torch.cuda.make_graphed_callables(self.losses, sample)

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(hash((self.seed, self.current_epoch)))  # so a resumed run goes on as if never stopped
        self.seen = {}

    def training_step(self, batch: tuple[Tensor, ...]) -> Tensor:
        """Return the loss to lower."""
        return self._loss("train", batch)

    def validation_step(self, batch: tuple[Tensor, ...]) -> Tensor:
        """Return the loss, which is also recorded."""
        return self._loss("validation", batch)

    def _loss(self, part: str, batch: tuple[Tensor, ...]) -> Tensor:
        losses = self.losses(*batch)
        self.seen.setdefault(part, []).append(losses.detach().clone())
        return losses.sum()

    def on_train_epoch_end(self) -> None:
        row: dict[str, float] = {"epoch": self.current_epoch + 1}
        for part, losses in self.seen.items():
            means = torch.stack(losses).mean(0).tolist()
            named = zip(("loss", *LOSSES), (sum(means), *means), strict=True)
            row |= {f"{part}_{name}": round(value, 5) for name, value in named}
        if not all(map(math.isfinite, row.values())):
            raise UsageError("the network's loss is no longer a number: lower window.learning_rate")
        self.epochs.append(row)
        if "validation" in self.seen and best_epoch(self.epochs) is row:
            self.best = deepcopy(self.losses.network.state_dict())
        losses_text = ", ".join(f"{part} loss {row[f'{part}_loss']:.3f}" for part in self.seen)
        print(f"  {'epoch' if self.best else 'refit'} {len(self.epochs)}: {losses_text}", file=sys.stderr)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint.update(epochs=self.epochs, best=self.best)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.epochs, self.best = checkpoint["epochs"], checkpoint["best"]
        print(f"  resuming after epoch {len(self.epochs)}", file=sys.stderr)


def best_epoch(epochs: Epochs) -> dict[str, float]:
    """Return the epoch with the lowest validation loss."""
    return min(epochs, key=lambda row: row["validation_loss"])


def fit(
    training: Training, train: Batches, validation: Batches | None, epochs: int, checkpoints: Path | None = None
) -> None:
    """Train. With `checkpoints`, each epoch is saved in that folder, and a run goes on from the one that is there."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    resume = next(checkpoints.glob("epoch=*.ckpt"), None) if checkpoints else None
    device = train.pages.words.device
    trainer = lightning.Trainer(
        accelerator=device.type,
        devices=[device.index] if device.type == "cuda" else 1,
        plugins=LightningEnvironment(),  # else a SLURM, LSF or MPI job is taken for a launch on several nodes
        precision=fastest_precision(device),
        max_epochs=epochs,
        deterministic="warn",
        callbacks=[ModelCheckpoint(checkpoints, "{epoch}", enable_version_counter=False)] if checkpoints else [],
        enable_checkpointing=checkpoints is not None,
        num_sanity_val_steps=0,
        limit_val_batches=None if validation else 0,
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    torch.utils.deterministic.fill_uninitialized_memory = False
    with warnings.catch_warnings(action="ignore"):
        trainer.fit(training, train, validation, ckpt_path=resume, weights_only=True)


def fastest_precision(device: torch.device) -> Any:
    """Return Lightning's name for the narrowest numbers that the device has instructions for."""
    if device.type == "cuda":
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"


class Trained(NamedTuple):
    networks: dict[str, WindowNetwork]  # by fit: `selection` and `final`
    histories: list[Epochs]  # of each seed, the one that was kept first


@dataclass(frozen=True)
class Lessons:
    """What one network learns from."""

    name: str
    pages: Pages
    windows: pd.DataFrame
    types: Sequence[str]
    settings: Settings

    def network(self, weights: dict[str, Tensor] | None = None) -> WindowNetwork:
        """Return the network, with random weights unless some are given."""
        noise = Noise(*(self.settings[field] for field in Noise._fields))
        network = WindowNetwork(self.name, self.pages.words.shape[1], len(self.types), noise)
        if weights:
            network.load_state_dict(weights)
        return network

    def batches(self, use: str) -> Batches:
        """Return the batches of a fit, or of `validation`."""
        windows = self.windows[self.windows["use"] == use]
        sizes = self.settings["batch_size"], self.settings["pictures"]
        if use == "validation":
            windows, sizes = windows[:VALIDATION_WINDOWS], (VALIDATION_BATCH, VALIDATION_BATCH)
        return Batches(self.pages, windows, self.types, self.name, *sizes)


def train_window(lessons: Lessons, seed: int, checkpoints: Path | None = None) -> Trained:
    """Return the network of the best epoch and seed, and that network once it has seen validation data too."""
    settings, runs = lessons.settings, []
    selection, validation = lessons.batches("selection"), lessons.batches("validation")
    for own_seed in range(seed, seed + settings["repeats"]):
        torch.manual_seed(own_seed)
        runs.append(Training(lessons.network(), settings, own_seed))
        folder = checkpoints / f"seed-{own_seed}" if checkpoints else None
        fit(runs[-1], selection, validation, settings["max_epochs"], folder)
    runs.sort(key=lambda run: best_epoch(run.epochs)["validation_loss"])
    networks = {"selection": lessons.network(runs[0].best), "final": lessons.network(runs[0].best)}
    epochs = math.ceil(settings["max_epochs"] / 3)
    fit(Training(networks["final"], settings, runs[0].seed), lessons.batches("final"), None, epochs)
    return Trained(networks, [run.epochs for run in runs])


def go_on(lessons: Lessons, networks: Mapping[str, WindowNetwork], share: float, seed: int) -> None:
    """Give each fit's trained network this share of one gentle epoch more."""
    settings = {**lessons.settings, "learning_rate": lessons.settings["learning_rate"] * GENTLY}
    for use, network in networks.items():
        batches = lessons.batches(use)
        batches.steps = math.ceil(max(LEAST_EPOCH, share) * batches.steps)
        fit(Training(network, settings, seed), batches, None, 1)
