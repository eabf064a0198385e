"""What a step and a model's queue know of each other, across the `Model` interface between them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from core.deadlines import deadlines, stopped

Arrival = tuple[float, int]
"""When the person wrote, and a count that orders those who wrote at the same moment."""


@dataclass(slots=True)
class Caller:
    arrival: Arrival
    waited: float = 0.0
    """Seconds spent in queues."""


caller: ContextVar[Caller] = ContextVar("caller")


@contextmanager
def queued() -> Iterator[None]:
    """Mark a wait that is not the step's own doing."""
    began = time.perf_counter()
    try:
        with stopped(deadlines.get()):
            yield
    finally:
        caller.get().waited += time.perf_counter() - began
