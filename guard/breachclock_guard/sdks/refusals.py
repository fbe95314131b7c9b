"""Anthropic's SDK retries any exception but its own, and then reports it as a failure to connect."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from breachclock_guard.errors import Blocked


@contextmanager
def passing_through(sdk: str) -> Iterator[None]:
    try:
        yield
    except Blocked as refusal:
        if sdk != "anthropic":
            raise
        kind: type = type(refusal)
        raise _for_anthropic(kind)(*refusal.args) from None


@cache
def _for_anthropic(kind: type[Blocked]) -> type[Blocked]:
    bases = (kind, importlib.import_module("anthropic").AnthropicError)
    # A task queue that pickles one gets the plain class back.
    members = {"__module__": kind.__module__, "__reduce__": lambda self: (kind, self.args)}
    return type(kind.__name__, bases, members)
