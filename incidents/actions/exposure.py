"""Keep an incident's exposure, and the duties that follow from it, up to date."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission
from core.audit.log import Event, Log, acting
from core.models import LegalEntity
from core.text import distinct
from incidents.actions.duties import raise_duties, record_decision
from incidents.models import Decision, ExposureCopy, Incident
from incidents.wording import lists_of, suggested_facts
from notices.exposure.result import Exposure, Line
from notices.loading import exposure_of, load_register
from notices.models import Notice, Reading
from reviews.actions.reopening import reopen_after_incident

COPIED = Event("incident.exposure_copied", _("updated the exposure of"))
FILLED = Event("incident.filled", _("added facts from the register to"))


def follow_changes(actor: Actor) -> None:
    """More at risk raises duties by itself. Less at risk closes none: that takes a person."""
    with acting(actor, Permission.CONTRIBUTE) as log:
        incidents = list(Incident.objects.filter(exposures__isnull=False).distinct())
        register = load_register() if incidents else None
        for incident in incidents:
            copies = incident.current_exposures()
            for copy in copies:
                exposure = exposure_of(copy.notice.reading, register)
                if copy.reading != copy.notice.reading or exposure.touched != copy.exposure.touched:
                    copies = take_in(log, incident, copy.notice, exposure, earlier=copies)


def take_in(
    log: Log, incident: Incident, notice: Notice, exposure: Exposure, *, earlier: Sequence[ExposureCopy]
) -> list[ExposureCopy]:
    """Keep a copy of a notice's exposure, and act on what is new in it. Returns the current copies."""
    seen = Exposure(tuple(line for copy in earlier for line in copy.exposure.all_lines))
    new = ExposureCopy.objects.create(
        incident=incident, notice=notice, reading=notice.reading, data=exposure.as_json()
    )
    new.exposure = exposure
    current = list({copy.notice_id: copy for copy in (*earlier, new)}.values())
    log.record(COPIED, incident, after={"notice": notice, "verdicts": exposure.counts})
    _reopen_reviews(log, notice, exposure, earlier)
    new_lines = [line for line in exposure.beyond(seen) if line.raises_duties]
    is_known_incident = bool(earlier) or incident.duties.exists()
    _fill(log, incident, earlier, current, new_lines)
    if not new_lines:
        return current
    if is_known_incident:
        features = "; ".join(distinct([line.flow.feature for line in new_lines]))
        record_decision(log, incident, Decision.Kind.WIDENED, reason=features)
    entities = LegalEntity.objects.in_bulk()
    roles = dict.fromkeys(
        (entities[line.flow.entity_id or min(entities)], line.flow.role) for line in new_lines
    )
    raise_duties(log, incident, roles)
    return current


def _reopen_reviews(log: Log, notice: Notice, exposure: Exposure, earlier: Sequence[ExposureCopy]) -> None:
    """Of the notice's provider and of those it reaches us through, when each first becomes part of this."""

    def providers(reading: Reading, exposure: Exposure) -> set[int | None]:
        return {reading.scope.provider_id, *(line.flow.provider_id for line in exposure.touched)}

    known = set[int | None]().union(*(providers(copy.reading, copy.exposure) for copy in earlier))
    if new := set(filter(None, providers(notice.reading, exposure) - known)):
        reopen_after_incident(new, notice=notice.reference, actor=log.actor)


def _fill(
    log: Log,
    incident: Incident,
    earlier: Sequence[ExposureCopy],
    current: Sequence[ExposureCopy],
    new_lines: Sequence[Line],
) -> None:
    """Refresh what the product filled in. What a person wrote stays, though its lists gain what is new."""
    incident.refresh_from_db()
    before, now = suggested_facts(earlier), suggested_facts(current)
    changes = {name: value for name, value in now.items() if getattr(incident, name) == before[name]}
    # Once a report is issued or a decision made, only a person takes anything off the lists.
    is_adopted = incident.reports.exists() or incident.decisions.exclude(kind=Decision.Kind.WIDENED).exists()
    for name, additions in lists_of(new_lines).items():
        if is_adopted or name not in changes:
            changes[name] = distinct([*getattr(incident, name), *additions])
    log.change(FILLED, incident, changes)
