"""Reminders for records that each have a date of their own, such as certificates."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone
from django_stubs_ext import StrOrPromise

from core.models import Deadline, Responsibility
from core.reminders import deadlines
from core.reminders.schedule import Schedule


class Awaited(NamedTuple):
    due_at: datetime
    link: str
    person_id: int | None = None
    """With none, whoever decides about breaches is reminded."""
    is_routine: bool = True


def noon_on(day: date, zone: ZoneInfo) -> datetime:
    """A last day is due at noon, which leaves the afternoon for acting on its reminder."""
    return datetime.combine(day, time(12), zone)


@dataclass(frozen=True)
class Series:
    prefix: str
    task: StrOrPromise
    days_before: tuple[int, ...]
    """When to remind, the earliest first."""
    repeat: timedelta = timedelta(days=7)

    def begun(self) -> dict[int, datetime]:
        """The due time of each record whose reminders are running, by its id."""
        running = self._open().filter(starts_at__lte=timezone.now()).values_list("reference", "due_at")
        return {int(reference.rpartition("-")[2]): due_at for reference, due_at in running}

    def _open(self) -> QuerySet[Deadline]:
        return Deadline.objects.filter(reference__startswith=f"{self.prefix}-", closed_at=None)

    def keep(self, awaited_by_id: Mapping[int, Awaited]) -> None:
        """Make the open deadlines match."""
        wanted = {f"{self.prefix}-{pk}": awaited for pk, awaited in awaited_by_id.items()}
        for deadline in self._open():
            standing = Awaited(deadline.due_at, deadline.link, deadline.person_id, deadline.is_routine)
            if wanted.get(deadline.reference) == standing:
                del wanted[deadline.reference]
            else:
                deadlines.close(deadline)
        notice = self.days_before[0]
        steps = tuple(timedelta(days=notice - days) for days in self.days_before)
        for reference, awaited in wanted.items():
            deadlines.open_deadline(
                reference=reference,
                task=str(self.task),
                responsibility=Responsibility.DECIDE,
                starts_at=awaited.due_at - timedelta(days=notice),
                schedule=Schedule(steps, self.repeat),
                **awaited._asdict(),
            )
