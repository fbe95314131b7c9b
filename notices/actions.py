import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core import files
from core.access import Actor, Permission
from core.audit.log import Event, Log, acting
from core.errors import Conflict, Refused
from core.models import Responsibility, User
from core.reminders import deadlines
from core.reminders.schedule import Schedule
from core.text import one_line
from core.times import add_elapsed, ends_before_start
from notices import hooks, reader
from notices.exposure.result import Exposure
from notices.formats import extract_text
from notices.loading import exposure_of, load_register, load_vocabulary
from notices.models import NotAffectedDecision, Notice, Reading
from vendors.actions import find_or_add_provider

RECEIVED = Event("notice.received", _("added the notice"))
READING_PROPOSED = Event("reading.proposed", _("proposed a reading of"))
READING_CONFIRMED = Event("reading.confirmed", _("confirmed the reading of"))
NOT_AFFECTED = Event("notice.not_affected", _("decided that we are not affected by"))
REOPENED = Event("notice.reopened", _("made a change that reopened"))

TRIAGE_TARGET = timedelta(hours=4)
TRIAGE_REMINDERS = Schedule(steps=(timedelta(0),), repeat=timedelta(hours=2))


@dataclass(frozen=True)
class Ingested:
    notice: Notice
    status: Literal["new", "updated", "unchanged"]


def ingest(
    content: bytes, *, provider: str = "", received_at: datetime | None = None, actor: Actor
) -> Ingested:
    """Keep a notice and propose its reading. The same words again are the same notice."""
    received_at = received_at or timezone.now()
    if received_at > timezone.now():
        raise Refused(_("The time of receipt is in the future."), field="received_at")
    text = extract_text(content)
    identity = hashlib.sha256(one_line(text).encode()).hexdigest()
    proposal = reader.read(text, load_vocabulary(), received_on=received_at.date(), provider=provider)
    original = files.store(content)

    with acting(actor, Permission.CONTRIBUTE) as log:
        if provider:
            scope = replace(proposal.scope, provider_id=find_or_add_provider(provider, actor=actor).pk)
            proposal = replace(proposal, scope=scope)
        notice = Notice.objects.filter(identity=identity).first()
        if notice is None:
            title = proposal.title or str(_("Untitled notice"))
            notice = Notice(
                identity=identity, title=title, text=text, original=original, received_at=received_at
            )
            notice.save()
            log.record(RECEIVED, notice, after={"original": original, "received_at": received_at})
            _propose(log, notice, proposal)
            return Ingested(notice, "new")
        # Adding it again can only supply the provider, and never overwrites what a person confirmed.
        if (
            provider
            and not notice.reading.is_confirmed
            and notice.reading.provider_id != proposal.scope.provider_id
        ):
            _propose(log, notice, proposal)
            log.announce(hooks.exposure_may_have_changed)
            return Ingested(notice, "updated")
    return Ingested(notice, "unchanged")


def confirm_reading(notice: Notice, values: Mapping[str, Any], *, reading_seen: int, actor: User) -> None:
    """`values` holds the parts of the scope, with the provider by name."""
    if ends_before_start(values["window_start"], values["window_end"], timezone.get_current_timezone()):
        raise Refused(_("The window ends before it starts."), field="window_end")
    if values["content_denial"] and not reader.is_quotation(values["content_denial"], notice.text):
        raise Refused(_("These words are not in the notice. Quote it exactly."), field="content_denial")
    with acting(actor, Permission.CONTRIBUTE) as log:
        previous = Notice.objects.get(pk=notice.pk).reading
        if previous.pk != reading_seen:
            raise Conflict(_("Someone else confirmed a reading while you were editing. Nothing was saved."))
        provider = find_or_add_provider(values["provider"], actor=actor) if values["provider"] else None
        notice.reading = Reading.objects.create(
            **{**values, "provider": provider},
            notice=notice,
            evidence=previous.evidence,
            notes=previous.notes,
            confirmed_by=actor,
        )
        log.record(READING_CONFIRMED, notice, before=previous.as_values(), after=notice.reading.as_values())
        notice.refresh_from_db(fields=["status", "deadline"])
        _await_decision(notice)
        recheck_decisions(actor)


def decide_not_affected(notice: Notice, *, reason: str, reading_seen: int, actor: User) -> None:
    with acting(actor, Permission.DECIDE) as log:
        notice = Notice.objects.get(pk=notice.pk)
        if notice.status != Notice.Status.WAITING:
            raise Refused(_("This notice has already been decided."))
        if not notice.reading.is_confirmed:
            raise Refused(_("Confirm the reading first: this decision rests on it."))
        if notice.reading.pk != reading_seen:
            raise Conflict(_("The reading changed while you were deciding. Look at the exposure again."))
        exposure = exposure_of(notice.reading)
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
                _await_decision(notice, since=decision.reopened_at)
                log.record(REOPENED, notice, after={"flows": [line.flow.feature for line in worse]})
        log.announce(hooks.exposure_may_have_changed)


def _propose(log: Log, notice: Notice, proposal: reader.Proposal) -> None:
    notice.reading = Reading.objects.create(
        notice=notice, evidence=proposal.evidence, notes=proposal.notes, **asdict(proposal.scope)
    )
    log.record(READING_PROPOSED, notice, after=notice.reading.as_values())
    _await_decision(notice)


def _await_decision(notice: Notice, *, since: datetime | None = None) -> None:
    is_awaited = notice.status == Notice.Status.WAITING and notice.reading.is_security
    if not is_awaited or (notice.deadline and not notice.deadline.closed_at):
        return
    starts_at = since or notice.received_at
    notice.deadline = deadlines.open_deadline(
        reference=notice.reference,
        task=str(_("Triage a provider's security notice")),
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
    if notice.deadline and not notice.deadline.closed_at:
        deadlines.close(notice.deadline)
