"""One layer for every call to a model: it enforces the register, and reports what was sent where.

The names below are the public interface. Everything in the submodules may change.
"""

from breachclock_guard.call import Call
from breachclock_guard.errors import Blocked, CannotInspect, IsolationBreach, PolicyError, PolicyViolation
from breachclock_guard.exchange import Exchange
from breachclock_guard.guard import Guard
from breachclock_guard.redaction import redact

__all__ = [
    "Blocked",
    "Call",
    "CannotInspect",
    "Exchange",
    "Guard",
    "IsolationBreach",
    "PolicyError",
    "PolicyViolation",
    "redact",
]
