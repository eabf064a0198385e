"""How a server's process is tuned and how it ends. The library leaves these to its caller."""

import gc
import os
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

import uvloop

T = TypeVar("T")

EXIT_SECONDS = 3


def collect_garbage_rarely() -> None:
    """A turn leaves no cycles, so collecting mostly walks objects that are about to go anyway.

    By default Python does so about once a turn, and all through the imports at start-up.
    """
    gc.set_threshold(50_000)


def run(main: Coroutine[Any, Any, T]) -> T:
    return uvloop.run(main)


def exit_soon() -> None:
    """Once all is stored, no thread or task that a tool left hanging may keep the process alive."""
    deadline = threading.Timer(EXIT_SECONDS, os._exit, [0])
    deadline.daemon = True
    deadline.start()
