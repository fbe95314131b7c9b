"""The report to the authority, as a draft or for issue."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from core import pdf
from core.models import AuditHead, LegalEntity, User
from core.text import name_key
from incidents import rules
from incidents.models import Decision, Duty, ExposureCopy, Incident
from incidents.wording import is_for_authority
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

    def gaps(self) -> list[str]:
        """What Article 33 asks for and is not yet known. It warns, and never blocks."""
        incident, entity, duty = self.incident, self.entity, self.duty()
        known = {
            _("the controller's name"): entity.name,
            _("the authority"): entity.authority,
            _("the time of awareness"): (not duty.is_provisional)
            if duty and duty.has_own_clock
            else incident.aware_at,
            _("what happened"): incident.description,
            _("the categories of people"): incident.people,
            _("the number of people"): incident.people_count is not None,
            _("the categories of data"): incident.categories,
            _("the number of records"): incident.record_count is not None,
            _("a contact point"): entity.dpo_name and (entity.dpo_email or entity.dpo_phone),
            _("the likely consequences"): incident.consequences,
            _("the measures taken"): incident.measures,
            _("the reasons for the delay"): incident.delay_reason or not (duty and duty.is_late),
        }
        return [label for label, value in known.items() if not value]

    def duty(self) -> Duty | None:
        return self.incident.duties.filter(
            recipient=Duty.Recipient.AUTHORITY, legal_entity=self.entity
        ).last()

    def context(self) -> dict[str, Any]:
        incident, duty = self.incident, self.duty()
        (rule,) = rules.rules_for(law=self.entity.law, role="controller", on=incident.clock_starts_at.date())
        filings = incident.duties.filter(recipient=Duty.Recipient.AUTHORITY, legal_entity=self.entity)
        return {
            "report": self,
            "incident": incident,
            "entity": self.entity,
            "duty": duty,
            "rule": duty.rule if duty else rule,
            "earlier_filing": filings.exclude(filed_at=None).first(),
            "awareness": incident.decisions.filter(kind=Decision.Kind.AWARE, duty=None).reverse(),
            "later_awareness": duty and duty.decisions.filter(kind=Decision.Kind.AWARE).reverse(),
            "kinds": [Incident.Kind(kind).label for kind in incident.kinds],
            "contact": "\n".join(
                filter(None, [self.entity.dpo_name, self.entity.dpo_email, self.entity.dpo_phone])
            ),
            "sensitive": [
                f"{category} ({', '.join(category.flags)})"
                for category in DataCategory.objects.filter(key__in=map(name_key, incident.categories))
                if category.flags
            ],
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
