"""The thesis's nine networks (3.3 and 6.1) as one Lightning module with pluggable encoders."""

from itertools import pairwise

import lightning
import torch
from torch import Tensor, nn
from torch.nn import functional

FILTERS = (3, 30, 60, 90, 120)
IMAGE_FEATURES, TEXT_FEATURES = 360, 75
CUT_HIDDEN, TYPE_HIDDEN = 16, 32
NO_TYPE = -100  # cross-entropy passes over it


class ImageEncoder(nn.Module):
    """The time-distributed CNN."""

    size = IMAGE_FEATURES

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.blocks = nn.Sequential(
            *(
                nn.Sequential(nn.Conv2d(before, after, 3), nn.MaxPool2d(2), nn.ReLU(), nn.Dropout2d(dropout))
                for before, after in pairwise(FILTERS)
            )
        )

    def page(self, images: Tensor, words: Tensor) -> Tensor:
        # Ink counts as 1 and paper as 0: with white as 1, nearly all that the first layer sees is constant.
        return self.blocks(1 - images.permute(0, 3, 1, 2) / 255).flatten(1)

    def window(self, pages: Tensor) -> Tensor:
        return pages


class TextEncoder(nn.Module):
    """An Elman RNN. Its input layer depends on the page alone, so it too runs once a page."""

    size = TEXT_FEATURES

    def __init__(self, words: int) -> None:
        super().__init__()
        self.input = nn.Linear(words, self.size)
        self.recurrent = nn.Linear(self.size, self.size)
        self.gain = words**0.5 / 4  # TF-IDF vectors have length 1, far less than the initial weights expect

    def page(self, images: Tensor, words: Tensor) -> Tensor:
        return self.input(words * self.gain)

    def window(self, pages: Tensor) -> Tensor:
        states = [torch.zeros_like(pages[:, 0])]
        for page in pages.unbind(1):
            states.append(functional.relu(page + self.recurrent(states[-1])))
        return torch.stack(states[1:], 1)


class WindowNetwork(lightning.LightningModule):
    def __init__(
        self,
        name: str,
        words: int,
        types: int,
        learning_rate: float,
        weight_decay: float,
        dense_dropout: float,
        map_dropout: float,
        type_loss_weight: float,
        cut_loss_weight: float,
    ) -> None:
        super().__init__()
        self.save_hyperparameters(logger=False)
        kind, context = name.split("-")
        self.context = int(context)
        self.parts: list[ImageEncoder | TextEncoder] = []
        if kind != "rnn":
            self.parts.append(ImageEncoder(map_dropout))
        if kind != "cnn":
            self.parts.append(TextEncoder(words))
        self.encoders = nn.ModuleList(self.parts)
        size = sum(part.size for part in self.parts)
        self.cut_head = _head(2 * self.context * size, CUT_HIDDEN, 2, dense_dropout)
        self.type_head = _head(size, TYPE_HIDDEN, max(1, types), dense_dropout)

    def encode(self, images: Tensor, words: Tensor) -> Tensor:
        """Pages to features."""
        return torch.cat([part.page(images, words) for part in self.parts], 1)

    def decide(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """Windows of features to scores for a cut after the middle page, and for that page's type."""
        own = windows.split([part.size for part in self.parts], 2)
        states = torch.cat([part.window(pages) for part, pages in zip(self.parts, own, strict=True)], 2)
        return self.cut_head(states.flatten(1)), self.type_head(states[:, self.context - 1])

    def forward(self, images: Tensor, words: Tensor, windows: Tensor) -> tuple[Tensor, Tensor]:
        """`windows` holds positions among the pages, so a page in several windows is encoded once."""
        return self.decide(functional.embedding(windows, self.encode(images, words)))

    def training_step(self, batch: tuple[Tensor, ...]) -> Tensor:
        return self._loss("train_loss", *batch)

    def validation_step(self, batch: tuple[Tensor, ...]) -> Tensor:
        return self._loss("validation_loss", *batch)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            self.parameters(),
            self.hparams["learning_rate"],
            weight_decay=self.hparams["weight_decay"],
            fused=True,
        )

    def _loss(self, name: str, images: Tensor, words: Tensor, windows: Tensor, cuts: Tensor, types: Tensor) -> Tensor:
        cut_scores, type_scores = self(images, words, windows)
        type_loss = functional.cross_entropy(type_scores, types, reduction="sum") / len(types)
        cut_loss = functional.cross_entropy(cut_scores, cuts)
        loss = self.hparams["type_loss_weight"] * type_loss + self.hparams["cut_loss_weight"] * cut_loss
        self.log(name, loss, on_step=False, on_epoch=True, batch_size=len(cuts))
        return loss


def _head(inputs: int, hidden: int, outputs: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))
