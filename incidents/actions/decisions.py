"""What a named person decides about an incident. Each decision keeps its reason."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core import times
from core.access import Actor, Permission
from core.audit.log import Event, Log, acting
from core.errors import Refused
from core.models import LegalEntity
from incidents.actions.duties import follow_clock, let_in, raise_duties, record_decision, set_state
from incidents.actions.opening import require_access
from incidents.models import Decision, Duty, Incident, Report

FINDING_CHANGED = Event("incident.finding_changed", _("changed the finding on"))


def confirm_awareness(incident: Incident, *, aware_at: datetime, reason: str, actor: Actor) -> None:
    """Record a breach and when we knew of it. Open duties count from then; filed ones stay as they were."""
    if aware_at > timezone.now():
        raise Refused(_("Awareness cannot be in the future."), field="aware_at")
    with acting(actor, Permission.DECIDE) as log:
        incident.refresh_from_db()
        was_dismissed = incident.finding == Incident.Finding.NOT_A_BREACH
        determined_at = (
            incident.determined_at if incident.finding == Incident.Finding.BREACH else timezone.now()
        )
        values = {"aware_at": aware_at, "finding": Incident.Finding.BREACH, "determined_at": determined_at}
        log.change(FINDING_CHANGED, incident, values)
        record_decision(log, incident, Decision.Kind.AWARE, reason=reason, moment=aware_at)
        if was_dismissed:
            _reopen_dismissed_duties(log, incident)
        if not incident.duties.exists():
            # A breach that touches no recorded flow is still owed to someone.
            raise_duties(log, incident, [(incident.legal_entity, "")])
        for duty in incident.duties.filter(state=Duty.State.OPEN):
            follow_clock(log, duty, incident)


def decide_not_a_breach(incident: Incident, *, reason: str, actor: Actor) -> None:
    """No personal data was compromised, so nothing is owed to anyone."""
    _require_reason(reason)
    with acting(actor, Permission.DECIDE) as log:
        log.change(
            FINDING_CHANGED,
            incident,
            {"finding": Incident.Finding.NOT_A_BREACH, "determined_at": timezone.now()},
        )
        record_decision(log, incident, Decision.Kind.NOT_A_BREACH, reason=reason)
        for duty in incident.duties.filter(state=Duty.State.OPEN):
            set_state(log, duty, Duty.State.NOT_REQUIRED)


def decide_not_to_notify(duty: Duty, *, reason: str, actor: Actor) -> None:
    """The breach is unlikely to put people at risk. That excuses the notice to the authority alone."""
    _require_reason(reason)
    if not duty.is_to_authority:
        raise Refused(_("A processor must tell its customers of a breach, whatever the risk."))
    with acting(actor, Permission.DECIDE) as log:
        _require_open(duty)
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
        if duty.incident.finding == Incident.Finding.NOT_A_BREACH:
            log.change(
                FINDING_CHANGED, duty.incident, {"finding": Incident.Finding.UNDECIDED, "determined_at": None}
            )


def add_duty(incident: Incident, *, legal_entity: LegalEntity, role: str, reason: str, actor: Actor) -> None:
    """For a role that neither the register nor the first report showed."""
    with acting(actor, Permission.DECIDE) as log:
        incident.refresh_from_db()
        raised = raise_duties(log, incident, [(legal_entity, role)])
        if not raised:
            raise Refused(_("That duty is already open."))
        for duty in raised:
            record_decision(log, incident, Decision.Kind.DUTY_ADDED, reason=reason, duty=duty)
        if incident.finding == Incident.Finding.NOT_A_BREACH:
            log.change(
                FINDING_CHANGED, incident, {"finding": Incident.Finding.UNDECIDED, "determined_at": None}
            )


def _reopen_dismissed_duties(log: Log, incident: Incident) -> None:
    for duty in incident.duties.filter(state=Duty.State.NOT_REQUIRED).order_by("-pk"):
        _reopen(log, duty)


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
    follow_clock(log, duty, incident)
    let_in(log, incident)
    return True


def _require_open(duty: Duty) -> None:
    duty.refresh_from_db()
    if not duty.is_open:
        raise Refused(_("This duty has already been closed."))


def _require_reason(reason: str) -> None:
    if not reason.strip():
        raise Refused(_("Give the reason."), field="reason")
