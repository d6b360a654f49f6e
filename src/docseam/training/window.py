"""Trains a window network on Lightning (thesis, 6.1.5)."""

import logging
import math
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import lightning
import pandas as pd
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.plugins.environments import LightningEnvironment
from torch import Tensor, nn
from torch.nn import functional

from docseam.errors import UsageError
from docseam.training.batches import Batches, Pages
from docseam.training.networks import WindowNetwork

Settings = Mapping[str, Any]  # the `window` section of params.yaml
Epochs = list[dict[str, float]]
LOSSES = ("cut_loss", "type_loss")


class Losses(nn.Module):
    """The two weighted terms of equation 3.3."""

    def __init__(self, network: WindowNetwork, settings: Settings) -> None:
        super().__init__()
        self.network, self.cut_weight, self.type_weight = network, *(settings[f"{name}_weight"] for name in LOSSES)

    def forward(self, images: Tensor, words: Tensor, windows: Tensor, cuts: Tensor, types: Tensor) -> Tensor:
        cut_scores, type_scores = self.network(images, words, windows)
        cut_loss = functional.cross_entropy(cut_scores, cuts)
        type_loss = functional.cross_entropy(type_scores, types, reduction="sum") / len(types)  # some have no type
        return torch.stack([self.cut_weight * cut_loss, self.type_weight * type_loss])


class Training(lightning.LightningModule):
    """Keeps each epoch's losses, and the weights of the epoch with the lowest validation loss."""

    def __init__(self, network: WindowNetwork, settings: Settings, seed: int, anneal: bool = False) -> None:
        super().__init__()
        self.losses = Losses(network.to(memory_format=torch.channels_last), settings)
        self.settings, self.seed, self.anneal = settings, seed, anneal
        self.epochs: Epochs = []
        self.best: dict[str, Tensor] = {}
        self.seen: dict[str, list[Tensor]] = {}

    def configure_optimizers(self) -> Any:
        rate, decay = self.settings["learning_rate"], self.settings["weight_decay"]
        optimizer = torch.optim.AdamW(self.parameters(), rate, weight_decay=decay, fused=True)
        if not self.anneal:
            return optimizer
        falling = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, int(self.trainer.estimated_stepping_batches))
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
        return self._loss("train", batch)

    def validation_step(self, batch: tuple[Tensor, ...]) -> Tensor:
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
        print(f"  {'refit' if self.anneal else f'epoch {len(self.epochs)}'}: {losses_text}", file=sys.stderr)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint.update(epochs=self.epochs, best=self.best)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.epochs, self.best = checkpoint["epochs"], checkpoint["best"]
        print(f"  resuming after epoch {len(self.epochs)}", file=sys.stderr)


def best_epoch(epochs: Epochs) -> dict[str, float]:
    return min(epochs, key=lambda row: row["validation_loss"])


def fit(
    training: Training, train: Batches, validation: Batches | None, epochs: int, checkpoints: Path | None = None
) -> None:
    """With `checkpoints`, each epoch is saved in that folder, and training goes on from the one that lies there."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    saved = list(checkpoints.glob("epoch=*.ckpt")) if checkpoints else []
    done = {int(re.findall(r"\d+", path.name)[0]) + 1: path for path in saved}
    resume = done.get(max((count for count in done if count <= epochs), default=0))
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


def train_window(
    name: str,
    pages: Pages,
    windows: pd.DataFrame,
    types: Sequence[str],
    settings: Settings,
    seed: int,
    checkpoints: Path | None = None,
) -> Trained:
    """The epoch and seed with the lowest validation loss, and that network once it has seen validation data too."""

    def build() -> WindowNetwork:
        return WindowNetwork(name, pages.words.shape[1], len(types), settings["dense_dropout"], settings["map_dropout"])

    def from_weights(weights: dict[str, Tensor]) -> WindowNetwork:
        network = build()
        network.load_state_dict(weights)
        return network

    batches = {
        use: Batches(pages, rows, types, int(name[-1]), settings["batch_size"]) for use, rows in windows.groupby("use")
    }
    runs = []
    for own_seed in range(seed, seed + settings["repeats"]):
        torch.manual_seed(own_seed)
        runs.append(Training(build(), settings, own_seed))
        folder = checkpoints / f"seed-{own_seed}" if checkpoints else None
        fit(runs[-1], batches["selection"], batches["validation"], settings["max_epochs"], folder)
    runs.sort(key=lambda run: best_epoch(run.epochs)["validation_loss"])
    # No validation data is left to pick the refit's best moment, so its learning rate falls to nothing.
    networks = {"selection": from_weights(runs[0].best), "final": from_weights(runs[0].best)}
    fit(Training(networks["final"], settings, runs[0].seed, anneal=True), batches["final"], None, 1)
    return Trained(networks, [run.epochs for run in runs])
