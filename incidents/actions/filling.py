"""Filling an incident's data sets from the register. These are parts of other actions."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from core.audit.log import Event, Log
from core.models import LegalEntity
from core.text import distinct
from incidents.headcounts import ANYWHERE, Count, in_order
from incidents.models import Amendment, DataSet, Decision, Incident
from incidents.suggestions import suggested_data
from notices.exposure.result import Line

ADDED = Event("data_set.added", _("added to an incident"))
FILLED = Event("data_set.filled", _("added facts from the register to"))


def find_or_add(
    log: Log, incident: Incident, entity: LegalEntity, role: str, amendment: Amendment | None
) -> list[DataSet]:
    """An unknown role is blank, and gives both."""
    found = []
    for one in [role] if role else DataSet.Role.values:
        if not (data_set := incident.data_sets.filter(legal_entity=entity, role=one).first()):
            data_set = DataSet(incident=incident, legal_entity=entity, role=one, amendment=amendment)
            log.create(ADDED, data_set)
        found.append(data_set)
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
        find_or_add(log, incident, entities[entity_id or min(entities)], role, amendment)
    # Once something is decided, only a person takes anything off the lists.
    is_adopted = incident.decisions.exclude(kind=Decision.Kind.WIDENED).exists()
    reached = []
    for data_set in incident.data_sets.select_related("legal_entity", "assessment"):
        suggested = suggested_data(list(filter(data_set.holds, lines)))
        values = _merged(data_set, suggested, is_adopted=is_adopted)
        if new := list(filter(data_set.holds, new_lines)):
            reached.append(data_set)
            values |= after_widening(data_set, amendment)
            if any(Count(*row).people is None for row in suggested_data(new)["headcounts"]):
                values["headcounts"] = with_uncounted(values["headcounts"])
        log.change(FILLED, data_set, values)
        DataSet.objects.filter(pk=data_set.pk).update(suggested=suggested)
    return reached


def after_widening(data_set: DataSet, amendment: Amendment | None) -> dict[str, Any]:
    is_fresh_start = amendment and data_set.incident.finding == Incident.Finding.NOT_A_BREACH
    clock = {"amendment": amendment} if is_fresh_start else {}
    return {"are_elements_known": False, **reassessing(data_set), **clock}


def reassessing(data_set: DataSet) -> dict[str, None]:
    """An assessment that excused something did not see what is new."""
    return {} if data_set.assessment and data_set.assessment.excuses_nothing else {"assessment": None}


def with_uncounted(rows: list[Any]) -> list[Any]:
    """There are more people, and it is not known how many or where."""
    return _with_more(rows, [], [Count(ANYWHERE)])


def _merged(data_set: DataSet, suggested: Mapping[str, list[Any]], *, is_adopted: bool) -> dict[str, Any]:
    """What a person changed stays, and gains what is new in the register."""
    values: dict[str, Any] = {}
    for name, now in suggested.items():
        stored, before = getattr(data_set, name), data_set.suggested.get(name, [])
        if stored == before and not is_adopted:
            values[name] = now
        elif name == "headcounts":
            values[name] = _with_more(stored, before, now)
        else:
            values[name] = distinct([*stored, *(item for item in now if item not in before)])
    if data_set.is_by_hand and not data_set.headcounts and values["headcounts"]:
        values["headcounts"] = with_uncounted(values["headcounts"])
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
