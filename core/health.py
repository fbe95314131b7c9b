"""Whether reminders can go out. Pages and `/healthz` both ask here."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from core.models import Heartbeat, Message

BEAT = "beat"
REMINDER_WORKER = "reminder_worker"
SWEEP = "sweep"
# Beat and the worker report every 5 seconds and the sweep every 30. The rest allows for a slow mail server.
SILENCE_ALLOWED = {
    BEAT: timedelta(seconds=30),
    REMINDER_WORKER: timedelta(seconds=45),
    SWEEP: timedelta(seconds=90),
}


def report_alive(process: str) -> None:
    beat = Heartbeat(process=process, seen_at=timezone.now())
    Heartbeat.objects.bulk_create(
        [beat], update_conflicts=True, unique_fields=["process"], update_fields=["seen_at"]
    )


def forget_heartbeats() -> None:
    """The last run's heartbeats must not vouch for this one."""
    Heartbeat.objects.all().delete()


def processes() -> dict[str, bool]:
    now = timezone.now()
    seen = dict(Heartbeat.objects.values_list("process", "seen_at"))
    return {name: name in seen and abs(now - seen[name]) < limit for name, limit in SILENCE_ALLOWED.items()}


def reminder_problem() -> str | None:
    if not settings.MAIL_CONFIGURED:
        return _("Mail is not set up, so nobody will be reminded. Messages wait in the outbox.")
    if not all(processes().values()):
        return _("The scheduler is not running, so nobody will be reminded until it is back.")
    if Message.objects.filter(state=Message.State.WAITING, letter=None).exclude(error="").exists():
        return _("Some mail cannot be delivered, so not everyone is being reminded. It is being retried.")
    return None
