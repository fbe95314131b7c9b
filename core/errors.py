class Refused(Exception):
    """Input that cannot be accepted. The message names the cause, in words meant for the user."""

    def __init__(self, message: object, *, field: str | None = None) -> None:
        super().__init__(str(message))
        self.field = field


class Conflict(Refused):
    """Someone else changed the record after it was read."""
