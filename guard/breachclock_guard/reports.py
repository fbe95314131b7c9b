"""What is reported: names from the register, counts and times. Nothing here can hold a prompt or a reply."""

import threading
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

LONGEST_NAME = 200
MOST_LEAKS = 100


class Key(NamedTuple):
    feature: str
    provider: str
    model: str
    customer: str
    outcome: str
    """`sent`, `redacted` if it was sent without its identifiers, or `refused`."""


@dataclass
class _Total:
    first: datetime
    last: datetime
    count: int = 0
    tokens: int = 0
    kinds: set[str] = field(default_factory=set)
    flags: set[str] = field(default_factory=set)


class Tally:
    """Calls that are alike share a total, so a long outage of Breachclock fits in a bounded space."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._lock = capacity, threading.Lock()
        self._totals: dict[tuple[Key, object], _Total] = {}
        self._leaks: dict[tuple[Key, str, str], dict[str, Any]] = {}
        self._dropped, self._since, self._run = 0, datetime.now(UTC), uuid.uuid4().hex

    def __bool__(self) -> bool:
        return bool(self._totals or self._leaks or self._dropped)

    def add(
        self,
        key: Key,
        at: datetime,
        *,
        count: int = 1,
        tokens: int = 0,
        kinds: Iterable[str] = (),
        flags: Iterable[str] = (),
    ) -> None:
        """With a count of 0, it adds what the reply told to a call that was counted when it went."""
        with self._lock:
            if not (total := self._totals.get((key, at.date()))):
                if len(self._totals) >= self._capacity:
                    self._dropped += 1
                    return
                total = self._totals[key, at.date()] = _Total(at, at)
            total.first, total.last = min(total.first, at), max(total.last, at)
            total.count, total.tokens = total.count + count, max(total.tokens, tokens)
            total.kinds.update(kinds)
            total.flags.update(flags)

    def add_leak(self, key: Key, *, owner: str, found_in: str, was_blocked: bool) -> None:
        """Leaks have room of their own, so that ordinary calls never crowd one out."""
        leak = {"time": datetime.now(UTC).isoformat(), "owner": _name(owner), "found_in": found_in}
        with self._lock:
            if len(self._leaks) < MOST_LEAKS:
                self._leaks.setdefault((key, owner, found_in), _named(key) | leak | {"blocked": was_blocked})
            elif (key, owner, found_in) not in self._leaks:
                self._dropped += 1

    def take(self, *, is_last: bool = False) -> dict[str, Any]:
        """Everything so far, as one batch with an ID under which it can be sent again."""
        with self._lock:
            totals, leaks, dropped, since = self._totals, self._leaks, self._dropped, self._since
            self._totals, self._leaks, self._dropped, self._since = {}, {}, 0, datetime.now(UTC)
            until = self._since
        calls = [
            _named(key)
            | {"outcome": key.outcome, "count": total.count, "input_tokens": total.tokens}
            | {"time": total.first.isoformat(), "last_time": total.last.isoformat()}
            | {"identifiers": sorted(total.kinds), "flags": sorted(total.flags)}
            for (key, _day), total in totals.items()
        ]
        span = {"id": self._run, "since": since.isoformat(), "until": until.isoformat()}
        run = span | {"dropped": dropped, "ended": is_last}
        return {"id": uuid.uuid4().hex, "run": run, "calls": calls, "leaks": list(leaks.values())}


def _named(key: Key) -> dict[str, Any]:
    return {name: _name(getattr(key, name)) for name in ("feature", "provider", "model", "customer")}


def _name(text: str) -> str:
    return text[:LONGEST_NAME].replace("\x00", "").encode(errors="replace").decode()
