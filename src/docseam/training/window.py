"""Trains a window network on Lightning, and saves it as ONNX."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import lightning
import numpy as np
import pandas as pd
import torch
from torch import Tensor

from docseam.models.window import ENCODER, HEAD
from docseam.training.networks import NO_TYPE, WindowNetwork

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Batches:
    """Windows in batches. Every page stays on the device, and its last row is the padding page."""

    def __init__(
        self,
        pages: tuple[Tensor, Tensor],
        windows: pd.DataFrame,
        types: Sequence[str],
        context: int,
        size: int,
    ) -> None:
        self.pages, self.size = pages, size
        rows = np.stack(windows["rows"].tolist())
        middle = rows.shape[1] // 2
        self.rows = torch.tensor(rows[:, middle - context : middle + context] % len(pages[0]), device=DEVICE)
        self.cuts = torch.tensor(windows["cut"].to_numpy(np.int64), device=DEVICE)
        positions = {name: position for position, name in enumerate(types)}
        self.types = torch.tensor([positions.get(name, NO_TYPE) for name in windows["type"]], device=DEVICE)

    def __len__(self) -> int:
        return -(-len(self.rows) // self.size)

    def __iter__(self) -> Iterator[tuple[Tensor, ...]]:
        # Merging has shuffled the documents already. Neighbouring windows stay together, as they share pages.
        order = torch.arange(len(self.rows), device=DEVICE).roll(int(torch.randint(self.size, ())))
        batches = order.split(self.size)
        for number in torch.randperm(len(batches)).tolist():
            chosen = batches[number]
            rows, windows = self.rows[chosen].unique(return_inverse=True)
            yield (
                self.pages[0][rows],
                self.pages[1][rows].float(),
                windows,
                self.cuts[chosen],
                self.types[chosen],
            )


def on_device(thumbnails: np.ndarray, vectors: Any) -> tuple[Tensor, Tensor]:
    images = np.concatenate([thumbnails, np.full_like(thumbnails[:1], 255)])
    words = np.zeros((len(images), vectors.shape[1]), np.float16)
    words[vectors.nonzero()] = vectors.data
    return torch.from_numpy(images).to(DEVICE), torch.from_numpy(words).to(DEVICE)


class History(lightning.Callback):
    """Keeps each epoch's losses, and the weights of the epoch with the lowest validation loss."""

    def __init__(self) -> None:
        self.epochs: list[dict[str, float]] = []
        self.best_epoch, self.best_loss = 0, float("inf")
        self.best_weights: dict[str, Tensor] = {}

    def on_train_epoch_end(self, trainer: lightning.Trainer, network: lightning.LightningModule) -> None:
        losses = {name: round(float(value), 4) for name, value in trainer.callback_metrics.items()}
        self.epochs.append({"epoch": trainer.current_epoch + 1, **losses})
        print("  " + ", ".join(f"{name} {value}" for name, value in self.epochs[-1].items()), file=sys.stderr)
        if losses.get("validation_loss", -len(self.epochs)) < self.best_loss:
            self.best_epoch, self.best_loss = (
                len(self.epochs),
                losses.get("validation_loss", -len(self.epochs)),
            )
            self.best_weights = {name: value.clone() for name, value in network.state_dict().items()}


def fit_network(
    build: Callable[[], WindowNetwork], train: Batches, validation: Batches | None, epochs: int, seed: int
) -> tuple[WindowNetwork, History]:
    """The network at its best epoch on validation data, or without any, at its last."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="lightning")
    lightning.seed_everything(seed, verbose=False)
    network, history = build().to(memory_format=torch.channels_last), History()  # type: ignore[call-overload]
    fast_bf16 = torch.cuda.is_bf16_supported() if DEVICE == "cuda" else torch.cpu._is_avx512_bf16_supported()
    lightning.Trainer(
        accelerator=DEVICE,
        devices=1,
        precision="bf16-mixed" if fast_bf16 else "16-mixed" if DEVICE == "cuda" else "32-true",
        max_epochs=epochs,
        deterministic=True,
        callbacks=[history],
        num_sanity_val_steps=0,
        limit_val_batches=None if validation else 0,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    ).fit(network, train, validation)
    network.load_state_dict(history.best_weights)
    return network.cpu().eval(), history


class _Step(torch.nn.Module):
    """One method of a network as a module, which is what the exporter takes."""

    def __init__(self, network: WindowNetwork, method: str) -> None:
        super().__init__()
        self.network, self.method = network, method

    def forward(self, *inputs: Tensor) -> Any:
        return getattr(self.network, self.method)(*inputs)


def export_network(network: WindowNetwork, folder: Path) -> None:
    pages = {
        "images": torch.zeros(2, 90, 60, 3, dtype=torch.uint8),
        "words": torch.zeros(2, network.hparams["words"]),
    }
    windows = {"windows": network.encode(**pages).detach()[:, None].repeat(1, 2 * network.context, 1)}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    for name, method, inputs in ((ENCODER, "encode", pages), (HEAD, "decide", windows)):
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                _Step(network, method).eval(),
                tuple(inputs.values()),
                folder / name,
                input_names=list(inputs),
                dynamic_shapes=(tuple({0: torch.export.Dim.DYNAMIC} for _ in inputs),),
                external_data=False,
                verbose=False,
            )
