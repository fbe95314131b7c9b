"""A notice waits, and reminds, until a person decides about it."""

from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission
from core.audit.log import Event, acting
from core.errors import Conflict, Refused
from core.models import Responsibility, User
from core.reminders import deadlines
from core.reminders.schedule import Schedule
from core.times import add_elapsed
from notices import hooks
from notices.exposure.result import Exposure, Verdict
from notices.loading import exposure_of, load_register
from notices.models import NotAffectedDecision, Notice, VerdictOverride
from register.models import FlowPeriod

NOT_AFFECTED = Event("notice.not_affected", _("decided that we are not affected by"))
REOPENED = Event("notice.reopened", _("made a change that reopened"))
OVERRIDDEN = Event("verdict.overridden", _("overrode the verdict on"))

TRIAGE_TARGET = timedelta(hours=4)
TRIAGE_REMINDERS = Schedule(steps=(timedelta(0),), repeat=timedelta(hours=2))


def override_verdict(notice: Notice, period: FlowPeriod, *, sent: Verdict, reason: str, actor: User) -> None:
    with acting(actor, Permission.DECIDE) as log:
        if not FlowPeriod.objects.believed().filter(pk=period.pk).exists():
            raise Refused(_("This period has been corrected since. Go back and look at it again."))
        reading = Notice.objects.get(pk=notice.pk).reading
        override = VerdictOverride(
            notice=notice, reading=reading, period=period, sent=sent, reason=reason, decided_by=actor
        )
        log.create(OVERRIDDEN, override)
        recheck_decisions(actor)


def decide_not_affected(notice: Notice, *, reason: str, exposure_seen: str, actor: User) -> None:
    with acting(actor, Permission.DECIDE) as log:
        notice = Notice.objects.get(pk=notice.pk)
        if notice.status != Notice.Status.WAITING:
            raise Refused(_("This notice has already been decided."))
        if notice.is_revision_unchecked:
            raise Refused(_("The notice has been revised. Check its reading again first."))
        if not notice.reading.is_confirmed:
            raise Refused(_("Confirm the reading first: this decision rests on it."))
        exposure = exposure_of(notice.reading)
        if exposure.fingerprint != exposure_seen:
            raise Conflict(_("The exposure changed while you were deciding. Look at it again first."))
        NotAffectedDecision.objects.create(
            notice=notice,
            reading=notice.reading,
            reason=reason,
            exposure=exposure.as_json(),
            decided_by=actor,
        )
        _settle(notice, Notice.Status.NOT_AFFECTED)
        log.record(NOT_AFFECTED, notice, after={"reason": reason, "verdicts": exposure.counts})


def hand_to_incident(notice: Notice) -> None:
    """Part of opening an incident, whose action logs it. The incident's duties remind from here on."""
    notice.decisions.filter(reopened_at=None).update(reopened_at=timezone.now())
    _settle(notice, Notice.Status.INCIDENT)


def recheck_decisions(actor: Actor) -> None:
    """Reopen each "not affected" whose exposure has grown since it was decided."""
    with acting(actor, Permission.CONTRIBUTE) as log:
        standing = NotAffectedDecision.objects.filter(reopened_at=None).select_related("notice")
        decisions = list(standing.prefetch_related("notice__readings"))
        register = load_register() if decisions else None
        for decision in decisions:
            notice = decision.notice
            if worse := exposure_of(notice.reading, register).beyond(Exposure.from_json(decision.exposure)):
                decision.reopened_at = timezone.now()
                decision.save(update_fields=["reopened_at"])
                notice.status = Notice.Status.WAITING
                notice.save(update_fields=["status"])
                await_decision(notice, since=decision.reopened_at)
                log.record(REOPENED, notice, after={"flows": [line.flow.feature for line in worse]})
        log.announce(hooks.exposure_may_have_changed)


def follow_confirmation(notice: Notice) -> None:
    """Part of confirming a reading, which also answers any revision."""
    notice.is_revision_unchecked = False
    if notice.status == Notice.Status.FILED and notice.reading.is_security:
        notice.status = Notice.Status.WAITING
    notice.save(update_fields=["is_revision_unchecked", "status"])
    if notice.status == Notice.Status.WAITING:
        await_decision(notice)
    else:
        _settle(notice, Notice.Status(notice.status))


def await_decision(notice: Notice, *, since: datetime | None = None) -> None:
    is_revised = notice.is_revision_unchecked
    is_awaited = is_revised or (notice.status == Notice.Status.WAITING and notice.reading.is_security)
    if not is_awaited or (notice.deadline and not notice.deadline.closed_at):
        return
    starts_at = since or notice.received_at
    notice.deadline = deadlines.open_deadline(
        reference=notice.reference,
        task=str(
            _("Check a revised security notice") if is_revised else _("Triage a provider's security notice")
        ),
        link=notice.get_absolute_url(),
        responsibility=Responsibility.READ_NOTICES,
        starts_at=starts_at,
        due_at=add_elapsed(starts_at, TRIAGE_TARGET),
        schedule=TRIAGE_REMINDERS,
        is_own_target=True,
    )
    notice.save(update_fields=["deadline"])


def _settle(notice: Notice, status: Notice.Status) -> None:
    notice.status = status
    notice.save(update_fields=["status"])
    if notice.deadline and not notice.deadline.closed_at and not notice.is_revision_unchecked:
        deadlines.close(notice.deadline)
