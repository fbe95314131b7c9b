"""A person's verdict in place of the computed one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date

from notices.exposure.result import Exposure, Line, Verdict


@dataclass(frozen=True)
class Override:
    flow_id: int
    starts_on: date | None
    ends_on: date | None
    sent: Verdict
    grounds: str
    rests_on_current_facts: bool
    """Neither the reading nor the period has been corrected since."""
    streams_seen: frozenset[int] = frozenset()


def apply(exposure: Exposure, overrides: Sequence[Override]) -> Exposure:
    """Later overrides replace earlier ones."""
    by_flow: dict[int | None, dict[date | None, Override]] = defaultdict(dict)
    for one in overrides:
        by_flow[one.flow_id][one.starts_on] = one
    lines = (
        _overridden(line, _relevant(line, by_flow[line.flow.flow_id].values()))
        if line.flow.flow_id in by_flow
        else line
        for line in exposure.lines
    )
    return replace(exposure, lines=tuple(lines))


def _relevant(line: Line, overrides: Collection[Override]) -> Override | None:
    """One made for this very period or, where periods were corrected or merged since, the most cautious."""
    start, end = line.flow.starts_on, line.flow.ends_on
    for one in overrides:
        if one.rests_on_current_facts and one.starts_on == start:
            return one
    overlapping = (
        one
        for one in overrides
        if (one.starts_on or date.min) <= (end or date.max)
        and (start or date.min) <= (one.ends_on or date.max)
    )
    return max(overlapping, key=lambda one: one.sent.strength, default=None)


def _overridden(line: Line, override: Override | None) -> Line:
    if override is None:
        return line
    # Caution outlives a change in the facts. A clearance does not.
    still_holds = override.rests_on_current_facts and override.streams_seen.issuperset(line.flow.stream_ids)
    if override.sent.strength < line.sent.strength and not still_holds:
        return line
    first, last = line.days_at_risk
    if first > last and override.sent != Verdict.RULED_OUT:
        # The person has set the window aside, so it must not clear the flow's customers.
        line = replace(line, window_start=None, window_end=None)
    # Ruling a flow out also settled what it received, so bringing it back opens that question again.
    received = Verdict.POSSIBLE if line.sent == Verdict.RULED_OUT else line.received
    received = min(received, override.sent, key=lambda verdict: verdict.strength)
    reasons = (override.grounds, f"As computed: {' '.join(line.reasons)}")
    return replace(line, sent=override.sent, received=received, reasons=reasons)
