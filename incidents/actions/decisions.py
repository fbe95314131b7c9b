"""What a named person decides about an incident. Each decision keeps its reason."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core import times
from core.access import Actor, Permission
from core.audit.log import Log, acting
from core.errors import Conflict, Refused
from core.models import LegalEntity
from incidents.actions.duties import (
    FINDING_CHANGED,
    follow_clock,
    let_in,
    move_clock,
    raise_duties,
    reconsider,
    record_decision,
    set_state,
    stop_awaiting_decision,
)
from incidents.actions.opening import require_access
from incidents.models import Decision, Duty, Incident, Report


def confirm_awareness(incident: Incident, *, aware_at: datetime, reason: str, actor: Actor) -> None:
    """Record a breach and when we knew of it. Open duties count from then; filed ones stay as they were."""
    _require_past(aware_at)
    with acting(actor, Permission.DECIDE) as log:
        _find_breach(log, incident, aware_at=aware_at)
        record_decision(log, incident, Decision.Kind.AWARE, reason=reason, moment=aware_at)
        _reopen_dismissed_duties(log, incident)
        if not incident.duties.exists():
            # A breach that touches no recorded flow is still owed to someone.
            raise_duties(log, incident, [(incident.legal_entity, "")])
        follow_clock(log, incident)


def confirm_later_awareness(duty: Duty, *, aware_at: datetime, reason: str, actor: Actor) -> None:
    """When we knew of scope that was found later. It moves that duty's clock and no other."""
    _require_past(aware_at)
    with acting(actor, Permission.DECIDE) as log:
        _require_open(duty)
        if not duty.has_own_clock:
            raise Refused(_("This duty counts from the incident's own time of awareness."))
        _find_breach(log, duty.incident)
        record_decision(log, duty.incident, Decision.Kind.AWARE, reason=reason, duty=duty, moment=aware_at)
        move_clock(log, duty, aware_at, is_provisional=False)


def decide_not_a_breach(
    incident: Incident, *, reason: str, scope_seen: str | None = None, actor: Actor
) -> None:
    """No personal data was compromised, so nothing is owed to anyone."""
    _require_reason(reason)
    with acting(actor, Permission.DECIDE) as log:
        _require_same_scope(incident, scope_seen)
        log.change(
            FINDING_CHANGED,
            incident,
            {"finding": Incident.Finding.NOT_A_BREACH, "determined_at": timezone.now()},
        )
        record_decision(log, incident, Decision.Kind.NOT_A_BREACH, reason=reason)
        stop_awaiting_decision(incident)
        for duty in incident.duties.filter(state=Duty.State.OPEN):
            set_state(log, duty, Duty.State.DISMISSED)


def decide_not_to_notify(duty: Duty, *, reason: str, scope_seen: str | None = None, actor: Actor) -> None:
    """The breach is unlikely to put people at risk. That excuses the notice to the authority alone."""
    _require_reason(reason)
    if not duty.is_to_authority:
        raise Refused(_("A processor must tell its customers of a breach, whatever the risk."))
    with acting(actor, Permission.DECIDE) as log:
        _require_open(duty)
        _require_same_scope(duty.incident, scope_seen)
        record_decision(log, duty.incident, Decision.Kind.NOT_NOTIFYING, reason=reason, duty=duty)
        set_state(log, duty, Duty.State.NOT_REQUIRED)


def record_filing(
    duty: Duty,
    *,
    filed_at: datetime,
    method: str,
    reference: str = "",
    report: Report | None = None,
    actor: Actor,
) -> None:
    if filed_at > timezone.now():
        raise Refused(_("The time of filing is in the future."), field="filed_at")
    with acting(actor, Permission.DECIDE if duty.is_to_authority else Permission.CONTRIBUTE) as log:
        require_access(duty.incident, actor)
        _require_open(duty)
        incident = duty.incident
        # Forms give whole minutes.
        first_knew = min(incident.received_at, incident.clock_starts_at).replace(second=0, microsecond=0)
        if filed_at < first_knew:
            shown = times.show(first_knew, timezone.get_current_timezone())
            raise Refused(_("That is before we first heard of the incident (%s).") % shown, field="filed_at")
        how = ", ".join(filter(None, [method, reference]))
        record_decision(log, incident, Decision.Kind.FILED, reason=how, duty=duty, moment=filed_at)
        set_state(
            log,
            duty,
            Duty.State.FILED,
            filed_at=filed_at,
            filed_with=duty.legal_entity.authority if duty.is_to_authority else "",
            filing_method=method,
            filing_reference=reference,
            filed_report=report,
        )


def reopen_duty(duty: Duty, *, reason: str, actor: Actor) -> None:
    """Undo a filing or a decision that was recorded by mistake. The history keeps both."""
    _require_reason(reason)
    with acting(actor, Permission.DECIDE) as log:
        duty.refresh_from_db()
        if not _reopen(log, duty):
            raise Refused(_("This duty, or a newer one to the same recipient, is already open."))
        record_decision(log, duty.incident, Decision.Kind.REOPENED, reason=reason, duty=duty)
        reconsider(log, duty.incident)


def add_duty(incident: Incident, *, legal_entity: LegalEntity, role: str, reason: str, actor: Actor) -> None:
    """For a role that neither the register nor the first report showed."""
    with acting(actor, Permission.DECIDE) as log:
        incident.refresh_from_db()
        raised = raise_duties(log, incident, [(legal_entity, role)])
        if not raised:
            raise Refused(_("That duty is already open."))
        for duty in raised:
            record_decision(log, incident, Decision.Kind.DUTY_ADDED, reason=reason, duty=duty)


def _find_breach(log: Log, incident: Incident, **moments: datetime) -> None:
    incident.refresh_from_db()
    if incident.finding != Incident.Finding.BREACH:
        moments["determined_at"] = timezone.now()
    log.change(FINDING_CHANGED, incident, {"finding": Incident.Finding.BREACH, **moments})


def _reopen_dismissed_duties(log: Log, incident: Incident) -> None:
    """It is a breach after all, so whatever "not a breach" closed is owed again, on the original clock."""
    for duty in incident.duties.filter(state=Duty.State.DISMISSED):
        siblings = incident.duties.filter(
            legal_entity=duty.legal_entity, recipient=duty.recipient, pk__gt=duty.pk
        )
        if siblings.filter(state=Duty.State.FILED).exists():
            continue
        if not _reopen(log, duty) and not duty.has_own_clock:
            siblings.filter(state=Duty.State.OPEN).update(has_own_clock=False)


def _reopen(log: Log, duty: Duty) -> bool:
    incident = Incident.objects.get(pk=duty.incident_id)
    if incident.duties.filter(
        legal_entity=duty.legal_entity, recipient=duty.recipient, state=Duty.State.OPEN
    ).exists():
        return False
    no_filing = {
        "filed_at": None,
        "filed_with": "",
        "filing_method": "",
        "filing_reference": "",
        "filed_report": None,
    }
    set_state(log, duty, Duty.State.OPEN, **no_filing)
    follow_clock(log, incident)
    let_in(log, incident)
    return True


def _require_open(duty: Duty) -> None:
    duty.refresh_from_db()
    if not duty.is_open:
        raise Refused(_("This duty has already been closed."))


def _require_past(aware_at: datetime) -> None:
    if aware_at > timezone.now():
        raise Refused(_("Awareness cannot be in the future."), field="aware_at")


def _require_same_scope(incident: Incident, scope_seen: str | None) -> None:
    if scope_seen is not None and scope_seen != incident.scope_mark():
        raise Conflict(
            _("The flows at risk or the duties changed while you were deciding. Look at them again first.")
        )


def _require_reason(reason: str) -> None:
    if not reason.strip():
        raise Refused(_("Give the reason."), field="reason")
