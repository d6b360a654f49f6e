"""Runs that publish into one folder at the same moment."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from docseam.parts.filing import Filing
from docseam.parts.staging import PART_MARK, clear_dead_runs, staged

RUNS = 4


def part(text):
    return f"{PART_MARK} /plain {text}\nstartxref\n0\n%%EOF\n"


def together(work, rounds):
    start = threading.Barrier(RUNS)

    def run(who):
        try:
            return [(start.wait(), work(who, turn))[1] for turn in range(rounds)]
        except threading.BrokenBarrierError:  # another run has the cause
            return None
        except BaseException:
            start.abort()
            raise

    with ThreadPoolExecutor(RUNS) as pool:
        return list(pool.map(run, range(RUNS)))


@pytest.mark.parametrize("differing", [False, True], ids=["the same parts", "each replacing the others"])
def test_runs_that_publish_one_folder_all_succeed(tmp_path, differing):
    def publish(who, _):
        for _ in range(10):
            with staged(tmp_path / "out", overwrite=differing) as stage:
                for name in ("001_a.pdf", "002_b.pdf"):
                    (stage / name).write_text(part(who * differing))
            clear_dead_runs(tmp_path / "out")

    together(publish, rounds=8)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["001_a.pdf", "002_b.pdf", "out"]
    assert len({path.read_text() for path in tmp_path.glob("out/*")}) == 1


def test_runs_that_file_the_same_input_make_each_part_once(tmp_path):
    def file(_, turn):
        filing = Filing(tmp_path, f"input{turn}", False, {}, tmp_path / "attic")
        return filing.publish(lambda stage: (stage / "a").write_text(part(turn)), {"a": f"{turn}.pdf"}, tmp_path)

    expected = [[tmp_path / f"{turn}.pdf"] for turn in range(100)]
    assert together(file, rounds=100) == [expected] * RUNS
    assert len(list(tmp_path.glob("*.pdf"))) == 100
