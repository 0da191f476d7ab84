"""An import holds a record for every row, and walking them for cycles would take a fifth of its time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_USUAL = gc.get_threshold()


@contextmanager
def seldom_collecting() -> Iterator[None]:
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*_USUAL)
