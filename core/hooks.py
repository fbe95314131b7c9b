"""How a lower app tells a higher one that something happened, without importing it."""

from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")


class Hook(Generic[P]):
    """Listeners run in the caller's transaction, so one that fails undoes the change."""

    def __init__(self) -> None:
        self._listeners: list[Callable[P, None]] = []

    def register(self, listener: Callable[P, None]) -> None:
        if listener not in self._listeners:
            self._listeners.append(listener)

    def run(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for listener in self._listeners:
            listener(*args, **kwargs)


migrated: Hook[[]] = Hook()
"""The schema is up to date, and apps may add their starter data."""
