"""How like a page is to the nearest first page of each type. A type may have templates that no one mean fits."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from docseam.models.seams.pairs import unit

WIDTH = 512  # a page's terms are summed into so many places, so a model holds no document's words


class Exemplars(NamedTuple):
    signs: np.ndarray  # a weight for each term, of random sign, so that terms in one place cancel
    pages: np.ndarray  # folded, and sorted by type
    firsts: np.ndarray  # each type's first row of `pages`
    usual: np.ndarray  # how near a new document of each type comes, on average
    spread: np.ndarray

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Return the exemplars in saved arrays."""
        signs, pages, *rest = (arrays[f"exemplars.{part}"] for part in cls._fields)
        return cls(signs, pages.astype(np.float32), *rest)

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays to save."""
        halved = self._replace(pages=self.pages.astype(np.float16))
        return {f"exemplars.{part}": array for part, array in halved._asdict().items()}

    def folded(
        self, positions: np.ndarray, values: np.ndarray, rows: np.ndarray | int = 0, count: int = 1
    ) -> np.ndarray:
        """Return `count` unit vectors from sparse ones. `rows` says to which each value belongs."""
        sums = np.bincount(rows * WIDTH + positions % WIDTH, values * self.signs[positions], count * WIDTH)
        return unit(sums.reshape(count, WIDTH).astype(np.float32))

    def nearest(self, folded: np.ndarray) -> np.ndarray:
        """Return each page's likeness to each type, in standard deviations from that of the type's own documents."""
        return (np.maximum.reduceat(folded @ self.pages.T, self.firsts, axis=1) - self.usual) / self.spread
