"""Make an incident's duties match what it owes. These are parts of other actions.

More at risk raises duties by itself. Less at risk only casts doubt on them: closing one takes a privacy lead.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from core import bulk
from core.audit.log import Event, Log
from core.models import Message
from core.reminders.deadlines import retire
from incidents.actions.common import FINDING_CHANGED, names_of, record_decision
from incidents.actions.reminding import keep_reminders
from incidents.models import Amendment, CustomerNotice, DataSet, Decision, Duty, Incident
from incidents.owing.claims import Claim
from incidents.owing.reckoning import Debtor, Reckoning

RAISED = Event("duty.raised", _("raised the duty"))
RECOMPUTED = Event("duty.recomputed", _("recomputed the duty"))
STATE_CHANGED = Event("duty.state_changed", _("changed the state of"))
UNFILED = {
    "filed_at": None,
    "filing_method": "",
    "filing_reference": "",
    "filed_report": None,
    "receipt": None,
}


@dataclass(frozen=True)
class Widening:
    """Scope that was found later. Whatever was closed without it is owed again."""

    amendment: Amendment
    data_sets: Collection[DataSet]
    customer_ids: Collection[int] = ()

    def reaches(self, debtor: Debtor, claim: Claim) -> bool:
        return debtor.data_set in self.data_sets and (
            not claim.customer or claim.customer.pk in self.customer_ids
        )


def reconcile(
    log: Log,
    incident: Incident,
    *,
    widening: Widening | None = None,
    closes: Callable[[Duty], bool] = lambda duty: False,
) -> list[Duty]:
    """`closes` picks the duties in doubt that a privacy lead's act has settled. Returns those."""
    reckoning = Reckoning(incident)
    standing = _standing(incident)
    raised, changes = [], list[tuple[Duty, Mapping[str, object]]]()
    for debtor in reckoning.debtors:
        clock = debtor.amendment
        is_dismissed = bool(debtor.data_set) and incident.finding == Incident.Finding.NOT_A_BREACH
        for key, claim in reckoning.claims(debtor, clock).items():
            duty = standing.pop((debtor.entity.pk, key), None)
            later = widening.amendment if widening and widening.reaches(debtor, claim) else None
            if duty and (duty.is_open or (duty.state == Duty.State.LAPSED and not (later or is_dismissed))):
                values = vars(reckoning.claims(debtor, duty.amendment).get(key, claim))
                changes.append(
                    (duty, {**values, "doubt": "", "state": Duty.State.OPEN, "closing_reason": ""})
                )
            elif later or not (duty or is_dismissed):
                values = vars(reckoning.claims(debtor, later or clock).get(key, claim))
                owner = {"legal_entity": debtor.entity, "data_set": debtor.data_set}
                raised.append(Duty(incident=incident, amendment=later or clock, **owner, **values))
    doubted = [duty for duty in standing.values() if duty.is_open]
    change_duties(log, RECOMPUTED, [*changes, *_doubts(reckoning, doubted)])
    log.create_all(RAISED, raised)
    if raised:
        reconsider(log, incident, raised)
    lapse(log, incident, lapsed := list(filter(closes, doubted)))
    keep_reminders(log, incident)
    return lapsed


def lapse(log: Log, incident: Incident, duties: Sequence[Duty]) -> None:
    """Unlike one that is closed with a reason, it comes back if the facts do."""
    if duties:
        changes = [(duty, {"state": Duty.State.LAPSED, "closing_reason": duty.doubt}) for duty in duties]
        change_duties(log, STATE_CHANGED, changes)
        reason = " ".join(list(dict.fromkeys(duty.doubt for duty in duties))[:5])
        record_decision(log, incident, Decision.Kind.LAPSED, about=names_of(duties), reason=reason)


def set_state(log: Log, duties: Sequence[Duty], state: Duty.State, **details: object) -> None:
    values = {"state": state, "closing_reason": "", **UNFILED, **details}
    change_duties(log, STATE_CHANGED, [(duty, values) for duty in duties])


def change_duties(log: Log, event: Event, changes: Sequence[tuple[Duty, Mapping[str, object]]]) -> None:
    changed = []
    for duty, values in changes:
        after = {
            name: value
            for name, value in values.items()
            if name != "customer" and getattr(duty, name) != value
        }
        if after:
            log.record(event, duty, before={name: getattr(duty, name) for name in after}, after=after)
            for name, value in after.items():
                setattr(duty, name, value)
            changed.append(duty)
    bulk.update(changed)
    _hold_back_notices([duty for duty in changed if duty.customer_id and not (duty.is_open or duty.filed_at)])


def reconsider(log: Log, incident: Incident, opened: Sequence[Duty]) -> None:
    """A closed incident has no open duty, and "not a breach" has none about personal data."""
    is_about_data = any(duty.data_set_id and not duty.is_follow_up for duty in opened)
    if incident.finding == Incident.Finding.NOT_A_BREACH and is_about_data:
        log.change(FINDING_CHANGED, incident, {"finding": Incident.Finding.UNDECIDED})
    if incident.closed_at:
        log.change(FINDING_CHANGED, incident, {"closed_at": None})
        record_decision(log, incident, Decision.Kind.REOPENED, reason=str(_("More was found to be at risk.")))


def _standing(incident: Incident) -> dict[tuple[int, str], Duty]:
    """Of each duty that the rules have raised, the open one or else the newest."""
    duties = incident.duties.filter(is_follow_up=False).exclude(key="").prefetch_related("amendment")
    return {(duty.legal_entity_id, duty.key): duty for duty in sorted(duties, key=lambda one: one.is_open)}


def _doubts(reckoning: Reckoning, duties: Sequence[Duty]) -> list[tuple[Duty, Mapping[str, object]]]:
    if not duties:
        return []
    why_not = {
        (debtor.entity.pk, claim.key): " ".join(claim.reasons)
        for debtor in reckoning.debtors
        for claim in reckoning.misses(debtor).claims
    }
    otherwise = str(_("The facts as they now stand do not raise it."))
    return [(duty, {"doubt": why_not.get((duty.legal_entity_id, duty.key), otherwise)}) for duty in duties]


def _hold_back_notices(duties: Sequence[Duty]) -> None:
    """What was approved and has not gone yet must not go, once it is not owed."""
    for batch in bulk.batches(duties):
        letters = CustomerNotice.objects.filter(duty__in=batch).values("letters")
        retire(Message.objects.filter(letter__in=letters, state=Message.State.WAITING))
