from itertools import combinations, pairwise

import pymupdf
import pytest

from docseam.demo.archive import write_archive, write_dossier
from docseam.demo.stationery import MARK
from docseam.errors import UsageError


def texts(path):
    with pymupdf.open(path) as pdf:
        return [page.get_text() for page in pdf]


def trigrams(pages):
    words = " ".join(pages).lower().split()
    return set(zip(words, words[1:], words[2:], strict=False))


def overlap(a, b):
    return len(a & b) / min(len(a), len(b))


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    write_archive(folder, per_type=4, scanned=0)
    return {kind.name: [texts(path) for path in kind.iterdir()] for kind in folder.iterdir()}


def test_every_type_has_short_documents(archive):
    lengths = [len(pages) for documents in archive.values() for pages in documents]
    assert len(archive) == 28
    assert len(lengths) == 28 * 4
    assert 3 <= max(lengths) <= 4
    assert sum(lengths) / len(lengths) < 2


def test_digital_pages_are_marked_and_need_no_ocr(archive):
    for page in (page for documents in archive.values() for pages in documents for page in pages):
        assert MARK in page
        assert len(page.split()) > 30
        assert not set(page) & set("{|}")


def test_documents_of_a_type_are_no_near_duplicates(archive):
    for kind, documents in archive.items():
        assert max(overlap(a, b) for a, b in combinations(map(trigrams, documents), 2)) < 0.5, kind


def test_the_seed_alone_decides_the_bytes(tmp_path):
    def written(seed):
        write_archive(tmp_path, types=1, per_type=2, scanned=0.5, seed=seed)
        write_dossier(tmp_path / "dossier.pdf", documents=2, scanned=0, seed=seed)
        return {path.read_bytes() for path in tmp_path.rglob("*.pdf")}

    first = written(0)
    assert len(first) == 3
    assert first.isdisjoint(written(1))
    assert first == written(0)


def test_scans_are_grey_images_without_text(tmp_path):
    write_archive(tmp_path, types=2, per_type=4, scanned=0.25)
    scans = [path for path in tmp_path.rglob("*.pdf") if not any(texts(path))]
    assert len(scans) == 2
    with pymupdf.open(scans[0]) as pdf:
        [image] = pdf[0].get_image_info()
    assert image["colorspace"] == 1
    assert image["width"] == pytest.approx(8.27 * 150, abs=3)


@pytest.mark.parametrize("types", [1, 3, 28])
def test_a_dossier_is_new_documents_with_a_same_type_run(archive, tmp_path, types):
    spans = write_dossier(tmp_path / "dossier.pdf", types=types, scanned=0, seed=0)
    pages = texts(tmp_path / "dossier.pdf")
    assert len(spans) == 12
    assert [n for first, last, _ in spans for n in range(first, last + 1)] == list(range(1, len(pages) + 1))
    assert any(a[2] == b[2] for a, b in pairwise(spans))
    for first, last, kind in spans:
        new = trigrams(pages[first - 1 : last])
        assert all(overlap(new, trigrams(old)) < 0.5 for old in archive[kind])


@pytest.mark.parametrize("wrong", [{"types": 0}, {"types": 29}, {"per_type": 0}, {"scanned": 1.5}])
def test_wrong_arguments_write_nothing(tmp_path, wrong):
    with pytest.raises(UsageError):
        write_archive(tmp_path, **wrong)
    assert not any(tmp_path.iterdir())
