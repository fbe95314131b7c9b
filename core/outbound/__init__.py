"""Every connection to a source or a channel goes through here."""

from datetime import timedelta

from core.errors import Refused


class Unreachable(Refused):
    """A server did not give what was asked for."""

    def __init__(self, message: object, *, retry_after: timedelta | None = None, status: int = 0) -> None:
        super().__init__(message)
        self.retry_after, self.status = retry_after, status

    @property
    def may_pass(self) -> bool:
        """As against an answer that the thing is gone, or is not for us."""
        return self.status not in (401, 403, 404, 410)
