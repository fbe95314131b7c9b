from bisect import bisect_right
from dataclasses import dataclass
from datetime import timedelta


@dataclass(frozen=True)
class Schedule:
    """When to remind, in time elapsed since the clock started. After the last step it repeats for ever."""

    steps: tuple[timedelta, ...]
    repeat: timedelta

    def step_at(self, elapsed: timedelta) -> int | None:
        """The number of the latest step that has come, so that missed ones collapse into it."""
        if elapsed < self.steps[0]:
            return None
        if elapsed < self.steps[-1]:
            return bisect_right(self.steps, elapsed) - 1
        return len(self.steps) - 1 + (elapsed - self.steps[-1]) // self.repeat
