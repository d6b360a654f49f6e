from fitting import corpus_of
from writing import BLANK, document

from docseam.corpus.cache import Cache
from docseam.corpus.corpus import GLANCE, ORIGINAL
from docseam.evaluation.describing import described
from docseam.evaluation.protocols import Examiner
from docseam.models.model import GENERAL_FOLDER, load_model


def test_cached_descriptions_follow_the_pages_and_not_the_documents_name(tmp_path):
    for pages in (document("lease", 1), document("lease", 2), document("lease", 1)):
        corpus = corpus_of({"one": ("lease", pages)})
        cached, fresh = (described(corpus, "one", ORIGINAL, cache) for cache in (Cache(tmp_path), None))
        assert cached.terms == fresh.terms and cached.descriptions.tobytes() == fresh.descriptions.tobytes()
    assert len(list(tmp_path.glob("*/*"))) == 2


def test_a_model_makes_the_same_records_of_cached_descriptions_as_of_the_pages(tmp_path):
    model, pages = load_model(GENERAL_FOLDER), [*document("lease", 2), BLANK]
    corpus = corpus_of({"one": ("lease", pages)})
    for _ in ("written", "read"):
        cached = Examiner(model, corpus, cache=Cache(tmp_path)).records("one", GLANCE)
        assert cached.tobytes() == model.encode(corpus.pages("one")).tobytes()
