"""An exposure, and the JSON copy of it that a decision keeps."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property
from typing import Any


class Verdict(StrEnum):
    RULED_OUT = "ruled_out"
    POSSIBLE = "possible"
    IN_SCOPE = "in_scope"

    @property
    def strength(self) -> int:
        return _STRENGTHS[self]


_STRENGTHS = {verdict: strength for strength, verdict in enumerate(Verdict)}


@dataclass(frozen=True)
class FlowFacts:
    """One flow period. Blank and None are unknown, except that no end means still running."""

    feature: str
    flow_id: int | None = None
    former_flow_ids: tuple[int, ...] = ()
    """What it was recorded as, before its provider's duplicates were merged."""
    period_id: int | None = None
    feature_id: int | None = None
    entity_id: int | None = None
    time_zone: str = "UTC"
    provider_id: int | None = None
    provider: str = ""
    service: str = ""
    model: str = ""
    region: str = ""
    starts_on: date | None = None
    ends_on: date | None = None
    role: str = ""
    people: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    has_personal_data: bool = True
    longest_prompt: int | None = None
    observed_prompt: int | None = None
    """The longest that was seen in the window, if that is above the declared one."""
    stream_ids: tuple[int, ...] = ()
    """Those with calls in the window."""

    @property
    def is_undeclared(self) -> bool:
        return bool(self.stream_ids) and not self.flow_id

    @property
    def identities(self) -> tuple[object, ...]:
        """Its own first, and then any under which an earlier copy may have shown it."""
        streams = tuple(("stream", pk) for pk in self.stream_ids)
        return streams if self.is_undeclared else (self.flow_id, *self.former_flow_ids, *streams)


@dataclass(frozen=True)
class Line:
    flow: FlowFacts
    sent: Verdict
    received: Verdict
    reasons: tuple[str, ...]
    window_start: date | None
    window_end: date | None
    is_stored: bool = False
    """Data that was sent before the window may be at risk too."""

    @property
    def data_since(self) -> date | None:
        return None if self.is_stored else self.window_start

    @property
    def days_at_risk(self) -> tuple[date, date]:
        """The first and the last on which the flow ran inside the window."""
        first = max(self.data_since or date.min, self.flow.starts_on or date.min)
        return first, min(self.window_end or date.max, self.flow.ends_on or date.max)

    @property
    def raises_duties(self) -> bool:
        return self.sent != Verdict.RULED_OUT and self.flow.has_personal_data

    def covers(self, other: "Line") -> bool:
        """Whether a decision that saw this line has, in effect, seen the other."""
        ours, theirs = self.flow, other.flow
        is_empty = not (theirs.categories or theirs.has_personal_data)
        return (
            self.sent.strength >= other.sent.strength
            and self.received.strength >= other.received.strength
            and (self.data_since or date.min) <= (other.data_since or date.min)
            and (self.window_end or date.max) >= (other.window_end or date.max)
            and self._ran_as_long_as(other)
            # Only its provider tells one account from another.
            and (bool(theirs.flow_id or theirs.stream_ids) or ours.provider_id == theirs.provider_id)
            and ours.entity_id == theirs.entity_id
            and ours.role in ("", theirs.role)
            and ours.has_personal_data >= theirs.has_personal_data
            and (is_empty or _includes(ours.categories, theirs.categories))
            and _includes(ours.people, theirs.people)
        )

    def _ran_as_long_as(self, other: "Line") -> bool:
        """The dates of undeclared calls grow by the day, and say nothing new."""
        (first, last), (other_first, other_last) = self.days_at_risk, other.days_at_risk
        is_undeclared = self.flow.is_undeclared or other.flow.is_undeclared
        return is_undeclared or (first <= other_first and last >= other_last)


def _includes(seen: tuple[str, ...], now: tuple[str, ...]) -> bool:
    """A blank is unknown, and may hide more than a list did."""
    return set(seen) >= set(now) if now else not seen


@dataclass(frozen=True)
class Exposure:
    lines: tuple[Line, ...] = ()
    account: Line | None = None
    """Our own account at the provider: our staff's details and our keys."""
    caveats: tuple[str, ...] = ()

    @cached_property
    def all_lines(self) -> list[Line]:
        """The worst first."""
        lines = [*filter(None, [self.account]), *self.lines]
        return sorted(lines, key=lambda line: (-line.sent.strength, -line.received.strength))

    @cached_property
    def touched(self) -> list[Line]:
        return [line for line in self.all_lines if line.sent != Verdict.RULED_OUT]

    @cached_property
    def counts(self) -> dict[str, int]:
        counted = Counter(line.sent for line in self.all_lines)
        return {verdict.value: counted[verdict] for verdict in Verdict}

    def beyond(self, earlier: "Exposure") -> list[Line]:
        """The lines that are worse than anything an earlier copy showed for the same flow."""
        seen = defaultdict(list)
        for line in earlier.all_lines:
            seen[line.flow.identities[0]].append(line)
        return [
            line
            for line in self.touched
            if not any(old.covers(line) for pk in line.flow.identities for old in seen[pk])
        ]

    @cached_property
    def fingerprint(self) -> str:
        """Lets a form say which exposure the person was looking at."""
        return hashlib.sha256(repr(self.touched).encode()).hexdigest()

    def as_json(self) -> dict[str, Any]:
        account = self.account and _line_as_json(self.account)
        return {"lines": list(map(_line_as_json, self.lines)), "account": account, "caveats": self.caveats}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Exposure":
        account = _line_from_json(data["account"]) if data["account"] else None
        return cls(tuple(map(_line_from_json, data["lines"])), account, tuple(data["caveats"]))


def _line_as_json(line: Line) -> dict[str, Any]:
    def with_days(record: Line | FlowFacts, *names: str) -> dict[str, Any]:
        values = vars(record)
        return values | {name: values[name].isoformat() for name in names if values[name]}

    return with_days(line, "window_start", "window_end") | {
        "flow": with_days(line.flow, "starts_on", "ends_on")
    }


def _line_from_json(data: dict[str, Any]) -> Line:
    flow = dict(data["flow"])
    for name in ("starts_on", "ends_on"):
        flow[name] = _day(flow[name])
    for name in ("people", "categories", "former_flow_ids", "stream_ids"):
        flow[name] = tuple(flow[name])
    return Line(
        FlowFacts(**flow),
        Verdict(data["sent"]),
        Verdict(data["received"]),
        tuple(data["reasons"]),
        _day(data["window_start"]),
        _day(data["window_end"]),
        data["is_stored"],
    )


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None
