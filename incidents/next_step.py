"""The one obvious thing to do next on an incident."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _

from incidents.models import Duty, Incident


@dataclass(frozen=True)
class Step:
    explanation: str
    label: str
    url: str
    needs_lead: bool = True


def next_step(incident: Incident, duties: Sequence[Duty]) -> Step | None:
    def url(name: str, *more: int) -> str:
        return reverse(f"incidents:{name}", args=[incident.pk, *more])

    duty = next((duty for duty in duties if duty.is_open), None)
    if not duties and incident.finding == Incident.Finding.UNDECIDED:
        explanation = _(
            "No recorded flow with personal data is at risk, so no clock runs. A privacy lead decides."
        )
        return Step(explanation, _("Record “not a breach”"), url("not_a_breach"))
    if duty is None:
        return None
    if duty.is_provisional and duty.has_own_clock:
        explanation = _("More was found to be at risk. A privacy lead confirms when we became aware of that.")
        return Step(explanation, _("Confirm awareness"), url("later_awareness", duty.pk))
    if duty.is_provisional:
        explanation = _(
            "The clock is provisional until a privacy lead confirms when we became aware of a breach."
        )
        return Step(explanation, _("Confirm awareness"), url("awareness"))
    if not duty.is_to_authority:
        explanation = _("Tell each customer whose data we process in these flows, then record it.")
        return Step(
            explanation, _("Record that customers were told"), url("filing", duty.pk), needs_lead=False
        )
    already_filed = [one.filed_report_id for one in duties if one.filed_report_id]
    if incident.reports.filter(legal_entity=duty.legal_entity).exclude(pk__in=already_filed).exists():
        explanation = _("Issuing is not filing. Send the report to the authority, then record when and how.")
        return Step(explanation, _("Record the filing"), url("filing", duty.pk))
    if not (incident.consequences or incident.measures):
        explanation = _("Describe the breach, its likely consequences and what we are doing about it.")
        return Step(explanation, _("Complete the report"), url("facts"), needs_lead=False)
    explanation = _("Read the draft, then issue it. What is still unknown can follow later.")
    return Step(explanation, _("Review and issue the report"), url("issue", duty.legal_entity_id))
