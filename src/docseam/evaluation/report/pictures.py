"""Pictures of pages, for the private page alone."""

import io
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageOps

from docseam.corpus.corpus import ORIGINAL, Corpus
from docseam.corpus.ingest import open_stored
from docseam.pages.render import draw

DPI = 45


def picture(corpus: Corpus, document: str, number: int) -> Image.Image:
    """Return a page upright, as the models see it."""
    path = Path(corpus.documents.set_index("id").at[document, "path"])
    turns = corpus.table["turns"][corpus.rows[document][ORIGINAL][number - 1]].as_py()
    with open_stored(path, path.parent).open() as opened:
        return Image.fromarray(np.rot90(draw(opened[number - 1], DPI), turns))


def with_heat(page: Image.Image, heat: np.ndarray) -> Image.Image:
    """Return the page under `heat`, which runs from 0 to 1."""
    page = ImageOps.contain(page, (190, 250))
    colours = matplotlib.colormaps["YlOrRd"](0.15 + 0.8 * heat, alpha=0.62 * heat**0.7, bytes=True)
    layer = Image.fromarray(colours).resize(page.size, Image.Resampling.BILINEAR)
    return Image.alpha_composite(page.convert("L").convert("RGBA"), layer).convert("RGB")


def jpeg(image: Image.Image) -> bytes:
    """Return a picture as a JPEG file."""
    written = io.BytesIO()
    image.save(written, "JPEG", quality=75)
    return written.getvalue()
