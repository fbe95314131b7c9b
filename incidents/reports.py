"""The report to the authority, as a draft or for issue."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from core import pdf
from core.models import AuditHead, LegalEntity, User
from core.text import name_key
from incidents import rules
from incidents.models import Decision, Duty, ExposureCopy, Incident
from incidents.wording import is_for_authority, lists_of
from notices import timeline
from register.models import DataCategory

TEMPLATE = "incidents/report/authority.html"


@dataclass
class AuthorityReport:
    incident: Incident
    entity: LegalEntity
    number: int | None = None
    """None for a draft."""
    issued_by: User | None = None
    made_at: datetime = field(default_factory=timezone.now)
    head: AuditHead = field(default_factory=AuditHead.objects.get)

    @classmethod
    def draft(cls, incident: Incident, entity: LegalEntity | None = None) -> "AuthorityReport":
        duty = incident.duties.filter(recipient=Duty.Recipient.AUTHORITY).first()
        return cls(incident, entity or (duty.legal_entity if duty else incident.legal_entity))

    @property
    def reference(self) -> str:
        return f"{self.incident.reference}-{f'R{self.number}' if self.number else 'DRAFT'}"

    def render(self, *, as_html: bool = False) -> pdf.Document:
        # The reader is the authority, so times are the entity's, whoever presses the button.
        with timezone.override(self.entity.zone):
            return (pdf.printable if as_html else pdf.render)(TEMPLATE, self.context())

    @cached_property
    def duties(self) -> list[Duty]:
        return list(self.incident.duties.filter(recipient=Duty.Recipient.AUTHORITY, legal_entity=self.entity))

    @property
    def duty(self) -> Duty | None:
        return self.duties[-1] if self.duties else None

    @property
    def is_for_later_scope(self) -> bool:
        return bool(self.duty and self.duty.has_own_clock)

    @property
    def is_awareness_confirmed(self) -> bool:
        return (
            not self.duty.is_provisional
            if self.duty and self.is_for_later_scope
            else bool(self.incident.aware_at)
        )

    @property
    def rule(self) -> rules.Rule:
        """The duty's, unless the entity's law was only set after the duty was raised."""
        if self.duty and self.duty.rule.law == self.entity.law:
            return self.duty.rule
        return rules.rules_for(
            law=self.entity.law, role="controller", on=self.incident.clock_starts_at.date()
        )[0]

    @property
    def due_at(self) -> datetime | None:
        """From the awareness that the report states. A closed duty keeps the time that it had."""
        if self.duty is None:
            return None
        return self.rule.due_at(
            self.duty.starts_at if self.is_for_later_scope else self.incident.clock_starts_at
        )

    @property
    def is_late(self) -> bool:
        return bool(self.duty and self.due_at and (self.duty.filed_at or self.made_at) > self.due_at)

    @property
    def is_owed(self) -> bool:
        return any(duty.is_open or duty.filed_at for duty in self.duties)

    @cached_property
    def lists(self) -> dict[str, list[str]]:
        """The incident's people and categories, less those that only another entity's flows brought in."""
        lines = [line for copy in self.incident.current_exposures() for line in copy.exposure.touched]
        ours = lists_of([line for line in lines if line.flow.entity_id == self.entity.pk])
        return {
            name: [
                item for item in getattr(self.incident, name) if item in ours[name] or item not in everyones
            ]
            for name, everyones in lists_of(lines).items()
        }

    def gaps(self) -> list[str]:
        """What Article 33 asks for and is not yet known. It warns, and never blocks."""
        incident, entity = self.incident, self.entity
        known = {
            _("the controller's name"): entity.name,
            _("the authority"): entity.authority,
            _("the time of awareness"): self.is_awareness_confirmed,
            _("what happened"): incident.description,
            _("the categories of people"): self.lists["people"],
            _("the number of people"): incident.people_count is not None,
            _("the categories of data"): self.lists["categories"],
            _("the number of records"): incident.record_count is not None,
            _("a contact point"): entity.dpo_name and (entity.dpo_email or entity.dpo_phone),
            _("the likely consequences"): incident.consequences,
            _("the measures taken"): incident.measures,
            _("the reasons for the delay"): incident.delay_reason or not self.is_late,
        }
        return [label for label, value in known.items() if not value]

    def context(self) -> dict[str, Any]:
        incident, entity = self.incident, self.entity
        awareness = incident.decisions.filter(kind=Decision.Kind.AWARE).reverse()
        categories = DataCategory.objects.filter(key__in=map(name_key, self.lists["categories"]))
        return {
            "report": self,
            "incident": incident,
            "entity": entity,
            "earlier_filing": next((duty for duty in self.duties if duty.filed_at), None),
            "awareness": awareness.filter(duty=None),
            "later_awareness": awareness.filter(duty=self.duty),
            "kinds": [Incident.Kind(kind).label for kind in incident.kinds],
            "contact": "\n".join(filter(None, [entity.dpo_name, entity.dpo_email, entity.dpo_phone])),
            "sensitive": [f"{one} ({', '.join(one.flags)})" for one in categories if one.flags],
            "gaps": self.gaps(),
            "annexes": [self._annex(copy) for copy in incident.current_exposures()],
        }

    def _annex(self, copy: ExposureCopy) -> dict[str, Any]:
        ours = [
            line
            for line in copy.exposure.touched
            if is_for_authority(line) and line.flow.entity_id == self.entity.pk
        ]
        reading = copy.reading
        picture = timeline.lay_out(ours, reading.window_start, reading.window_end, today=self.made_at.date())
        return {"copy": copy, "lines": ours, "timeline": picture}
