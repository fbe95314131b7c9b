"""Whose data an incident concerns: filled from the register, and corrected by people."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission, may
from core.audit.log import Event, Log
from core.models import LegalEntity
from core.text import distinct, name_key, some_of
from incidents.actions.common import (
    FINDING_CHANGED,
    record_decision,
    require_past,
    require_reason,
    working_on,
)
from incidents.actions.reconciling import Widening, reconcile
from incidents.headcounts import Count, in_order
from incidents.models import Amendment, DataSet, Decision, Duty, Incident
from incidents.owing.customers import UNIDENTIFIED
from incidents.suggestions import suggested_data
from notices.exposure.result import Line
from register.models import Customer

ADDED = Event("data_set.added", _("added to an incident"))
FILLED = Event("data_set.filled", _("added facts from the register to"))
CORRECTED = Event("data_set.corrected", _("corrected the facts of"))
CUSTOMERS_NAMED = Event("data_set.customers_named", _("named the affected customers of"))


def add_by_hand(
    log: Log, incident: Incident, entity: LegalEntity, role: str, amendment: Amendment | None = None
) -> list[DataSet]:
    """An unknown role is blank, and gives both."""
    found = [
        _find_or_add(log, incident, entity, one, amendment)
        for one in ([role] if role else DataSet.Role.values)
    ]
    for data_set in found:
        log.change(CORRECTED, data_set, {"is_by_hand": True})
    return found


def follow_exposure(
    log: Log,
    incident: Incident,
    lines: Sequence[Line],
    new_lines: Sequence[Line],
    amendment: Amendment | None,
) -> list[DataSet]:
    """Returns those that the new lines reach."""
    entities = LegalEntity.objects.in_bulk()
    for entity_id, role in dict.fromkeys((line.flow.entity_id, line.flow.role) for line in new_lines):
        for one in [role] if role else DataSet.Role.values:
            _find_or_add(log, incident, entities[entity_id or min(entities)], one, amendment)
    # Once something is decided, only a person takes anything off the lists.
    is_adopted = incident.decisions.exclude(kind=Decision.Kind.WIDENED).exists()
    reached = []
    for data_set in incident.data_sets.select_related("legal_entity", "assessment"):
        suggested = suggested_data(list(filter(data_set.holds, lines)))
        values = _merged(data_set, suggested, is_adopted=is_adopted)
        if new := list(filter(data_set.holds, new_lines)):
            reached.append(data_set)
            values |= _after_widening(data_set, incident, amendment)
            uncounted = [row for row in suggested_data(new)["headcounts"] if row[1] is None]
            values["headcounts"] = _with_more(values["headcounts"], [], uncounted)
        log.change(FILLED, data_set, values)
        DataSet.objects.filter(pk=data_set.pk).update(suggested=suggested)
    return reached


def correct(
    data_set: DataSet, values: Mapping[str, Any], *, version: int | None = None, actor: Actor
) -> list[Duty]:
    """Returns the duties that a privacy lead's correction has closed."""
    with working_on(data_set.incident, actor, Permission.CONTRIBUTE) as log:
        data_set.refresh_from_db()
        was_doubted = set(data_set.duties.exclude(doubt="").values_list("pk", flat=True))
        if _adds_to(data_set, values):
            values = {**values, **_reassessing(data_set)}
        log.change(CORRECTED, data_set, values, version=version)
        is_lead = may(actor, Permission.DECIDE)
        return reconcile(
            log,
            data_set.incident,
            closes=lambda duty: is_lead and duty.data_set_id == data_set.pk and duty.pk not in was_doubted,
        )


def name_customers(data_set: DataSet, customers: Iterable[Customer], *, actor: Actor) -> None:
    with working_on(data_set.incident, actor, Permission.CONTRIBUTE) as log:
        before, after = set(data_set.customers.all()), set(customers)
        data_set.customers.set(after)
        names = {"added": after - before, "removed": before - after}
        log.record(
            CUSTOMERS_NAMED, data_set, after={how: sorted(map(str, who)) for how, who in names.items()}
        )
        is_lead = may(actor, Permission.DECIDE)
        reconcile(log, data_set.incident, closes=lambda duty: is_lead and duty.key == UNIDENTIFIED)


def add_scope(
    incident: Incident,
    *,
    legal_entity: LegalEntity,
    role: str,
    reason: str,
    aware_at: datetime | None = None,
    actor: Actor,
) -> None:
    """With a time of awareness it was found later, and has that clock. With none it was merely left out."""
    require_reason(reason)
    require_past(aware_at, "aware_at")
    with working_on(incident, actor, Permission.DECIDE) as log:
        amendment = None
        if aware_at:
            amendment = incident.amendments.create(scope=reason, received_at=aware_at, aware_at=aware_at)
        reached = add_by_hand(log, incident, legal_entity, role, amendment)
        about = some_of(list(map(str, reached)))
        record_decision(
            log,
            incident,
            Decision.Kind.WIDENED,
            about=about,
            reason=reason,
            amendment=amendment,
            moment=aware_at,
        )
        if incident.finding == Incident.Finding.NOT_A_BREACH and not amendment:
            log.change(FINDING_CHANGED, incident, {"finding": Incident.Finding.UNDECIDED})
        if not amendment:
            reconcile(log, incident)
            return
        amendment.data_sets.set(reached)
        for data_set in reached:
            log.change(CORRECTED, data_set, _after_widening(data_set, incident, amendment))
        everyone = set(Customer.objects.values_list("pk", flat=True))
        reconcile(log, incident, widening=Widening(amendment, reached, everyone))


def _find_or_add(
    log: Log, incident: Incident, entity: LegalEntity, role: str, amendment: Amendment | None
) -> DataSet:
    if not (data_set := incident.data_sets.filter(legal_entity=entity, role=role).first()):
        log.create(
            ADDED, data_set := DataSet(incident=incident, legal_entity=entity, role=role, amendment=amendment)
        )
    return data_set


def _merged(data_set: DataSet, suggested: Mapping[str, list[Any]], *, is_adopted: bool) -> dict[str, Any]:
    """What a person changed stays, and gains what is new in the register."""
    values: dict[str, Any] = {}
    for name, now in suggested.items():
        stored, before = getattr(data_set, name), data_set.suggested.get(name, [])
        is_untouched = stored == before
        if name == "headcounts":
            values[name] = now if is_untouched and not is_adopted else _with_more(stored, before, now)
        else:
            added = (item for item in now if item not in before)
            values[name] = now if is_untouched and not is_adopted else distinct([*stored, *added])
    if data_set.is_by_hand and not data_set.headcounts and values["headcounts"]:
        # The register does not know of the rest.
        values["headcounts"] = _with_more(values["headcounts"], [], [list(Count(""))])
    return values


def _with_more(stored: list[Any], before: list[Any], now: list[Any]) -> list[Any]:
    """Add the places, and the people, that the register has gained."""
    counts, earlier = ({row[0]: Count(*row) for row in rows} for rows in (stored, before))
    for count in (Count(*row) for row in now):
        was, kept = earlier.get(count.place), counts.get(count.place)
        gained = (count.people or 0) - ((was and was.people) or 0)
        if not kept and (gained > 0 or not was):
            counts[count.place] = count
        elif kept and kept.people is not None and gained > 0:
            counts[count.place] = Count(count.place, kept.people + gained, kept.records)
    return list(map(list, in_order(counts.values())))


def _after_widening(data_set: DataSet, incident: Incident, amendment: Amendment | None) -> dict[str, Any]:
    is_fresh_start = amendment and incident.finding == Incident.Finding.NOT_A_BREACH
    return {
        "are_elements_known": False,
        **_reassessing(data_set),
        **({"amendment": amendment} if is_fresh_start else {}),
    }


def _reassessing(data_set: DataSet) -> dict[str, None]:
    """An assessment that excused something did not see what is new."""
    return {} if data_set.assessment and data_set.assessment.excuses_nothing else {"assessment": None}


def _adds_to(data_set: DataSet, values: Mapping[str, Any]) -> bool:
    def names(lists: Iterable[list[str]]) -> set[str]:
        return {name_key(name) for items in lists for name in items}

    parts = ("people", "categories", "us_elements")
    return bool(
        names(values.get(part, []) for part in parts) - names(getattr(data_set, part) for part in parts)
    )
