import random

from docseam.runtime import steps
from docseam.runtime.steps import TOGETHER, around, in_step


def counting(name, count, log):
    for step in range(count):
        log.append((name, step))
        yield
    return name


def test_items_of_any_length_come_back_in_order_and_few_wait_at_once(monkeypatch):
    monkeypatch.setattr(steps, "HEAVY", 1000)
    rng, log = random.Random(1), []
    lengths = [rng.randrange(5) for _ in range(100)]
    assert list(in_step(counting(name, count, log) for name, count in enumerate(lengths))) == list(range(100))
    every = [(name, step) for name, count in enumerate(lengths) for step in range(count)]
    assert log == sorted(every, key=lambda done: (done[0] // TOGETHER, done[1]))


def test_a_heavy_item_goes_alone(monkeypatch):
    monkeypatch.setattr(steps, "HEAVY", -1)
    log = []
    items = (around(counting(name, 1, log), lambda: log.append("<"), lambda: log.append(">")) for name in "ab")
    assert list(in_step(items)) == ["a", "b"]
    assert log == ["<", ("a", 0), ">", "<", ">", "<", ("b", 0), ">", "<", ">"]
