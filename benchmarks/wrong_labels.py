"""Plants 20 wrong labels among a trained workspace's documents, and counts those among the report's first 30 doubts.

python benchmarks/wrong_labels.py WORKSPACE [TRIALS]
"""

import sys
import time
from pathlib import Path

import numpy as np

from docseam.evaluation.advice import label_advice, openings
from docseam.pipeline.data import load_corpus

PLANTED, LOOKED_AT = 20, 30


def main(workspace: Path, trials: int) -> None:
    corpus, found, start = load_corpus(root=workspace), [], time.process_time()
    texts = openings(corpus.documents, corpus.table)
    for seed in range(trials):
        rng, documents = np.random.default_rng(seed), corpus.documents.copy()
        planted = documents.query("type != ''").sample(PLANTED, random_state=rng)
        documents.loc[planted.index, "type"] = [
            str(rng.choice([other for other in corpus.types if other != kind])) for kind in planted["type"]
        ]
        doubts = label_advice(documents, texts, seed=0)["doubts"][:LOOKED_AT]
        found.append(int(planted["id"].isin([doubt["id"] for doubt in doubts]).sum()))
    print(f"of {PLANTED} planted in {len(texts)} documents, among the first {LOOKED_AT}: {found}")
    print(f"mean {np.mean(found):.1f}, worst {min(found)}; {(time.process_time() - start) / trials:.1f} CPU s a trial")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10)
