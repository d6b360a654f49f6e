"""Start-up time: most of a small run goes into importing libraries."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quickly() -> Iterator[None]:
    """Spare imports the garbage collector: what they make stays for good, so it need never be searched."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
