"""Keeping what is slow to work out from the whole register, until anything at all is changed."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connection
from django.utils import timezone

from core.audit.log import is_acting
from core.models import AuditHead

P = ParamSpec("P")
T = TypeVar("T")
_clearers: list[Callable[[], None]] = []


def until_changed(*, most: int = 1) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """For a function of the day and of records whose every change is in the audit log.

    Each process keeps the `most` latest results, which callers share and must not change. The head of the
    log says whether they still hold, so no process has to be told. An action always works afresh.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @lru_cache(maxsize=most)
        def remembered(_version: Hashable, /, *args: Any, **kwargs: Any) -> T:
            return function(*args, **kwargs)

        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
            if is_acting():
                return function(*args, **kwargs)
            return remembered(_version(), *args, **kwargs)  # type: ignore[arg-type]

        _clearers.append(remembered.cache_clear)
        return wrapper

    return decorate


def forget() -> None:
    """For after a change that has passed the audit log by."""
    for clear in _clearers:
        clear()


def _version() -> Hashable:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT hash FROM {AuditHead._meta.db_table}")
        head = cursor.fetchone()
    return head, timezone.localdate(), timezone.get_current_timezone()
