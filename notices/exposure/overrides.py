"""A person's verdict in place of the computed one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from notices.exposure.result import Exposure, Line, Verdict


@dataclass(frozen=True)
class Override:
    flow_id: int
    starts_on: date | None
    sent: Verdict
    grounds: str
    rests_on_current_facts: bool
    """Neither the reading nor the period has been corrected since."""


def apply(exposure: Exposure, overrides: Sequence[Override]) -> Exposure:
    """Later overrides replace earlier ones."""
    by_period = {(one.flow_id, one.starts_on): one for one in overrides}
    lines = (
        _overridden(line, by_period.get((line.flow.flow_id or 0, line.flow.starts_on)))
        for line in exposure.lines
    )
    return replace(exposure, lines=tuple(lines))


def _overridden(line: Line, override: Override | None) -> Line:
    # Caution outlives a change in the facts. A clearance does not.
    if override is None or (
        override.sent.strength < line.sent.strength and not override.rests_on_current_facts
    ):
        return line
    # Ruling a flow out also settled what it received, so bringing it back opens that question again.
    received = Verdict.POSSIBLE if line.sent == Verdict.RULED_OUT else line.received
    received = min(received, override.sent, key=lambda verdict: verdict.strength)
    reasons = (override.grounds, f"As computed: {' '.join(line.reasons)}")
    return replace(line, sent=override.sent, received=received, reasons=reasons)
