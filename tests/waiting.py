"""Waiting on a condition, which tests do instead of sleeping."""

import asyncio
import inspect
import time


async def until(condition, timeout=20):
    """Return the condition's value once it is true. The condition may be sync or async."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        if time.monotonic() > deadline:
            raise AssertionError(f"Still false after {timeout} s: {inspect.getsource(condition)}")
        await asyncio.sleep(0.005)
