import numpy as np
import pandas as pd

from docseam.corpus.merge import merged_windows
from docseam.pipeline import data
from docseam.workspace.settings import Params


def run(params: Params) -> str:
    """Merge the documents into the networks' windows, and return a line for the log."""
    corpus, rng, wanted = data.load_networks_corpus(params), np.random.default_rng(params.seed), params.merge
    uses = {fit: (corpus.part(*partitions), wanted.min_windows, wanted.mix) for fit, partitions in data.FITS.items()}
    uses["validation"] = corpus.part("validation"), wanted.min_windows // 5, 0
    windows = pd.concat(
        merged_windows(corpus, documents, fewest, wanted.keep_no_cut, rng, mix, wanted.copies).assign(use=use)
        for use, (documents, fewest, mix) in uses.items()
    )
    windows.to_parquet(data.WINDOWS, index=False)
    counts = ", ".join(f"{count} for {use}" for use, count in windows["use"].value_counts(sort=False).items())
    return f"{len(uses['final'][0])} documents in, windows out: {counts}"
