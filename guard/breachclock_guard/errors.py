"""No message holds any part of a prompt or a reply, so each is safe to log."""


class Blocked(Exception):
    """The guard stopped a call or its reply."""


class PolicyViolation(Blocked):
    """The register does not allow the call."""


class IsolationBreach(Blocked):
    """Another customer's data was about to be sent, or came back."""


class CannotInspect(Blocked):
    """The guard cannot read what would be sent or came back, and so cannot vouch for it."""


class PolicyError(ValueError):
    """A policy cannot be read."""
