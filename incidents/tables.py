import django_filters
import django_tables2 as tables
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from core.listing import Filters, Table, WhenColumn
from incidents.models import Incident


class IncidentTable(Table):
    reference = tables.Column(_("Reference"), linkify=True, attrs={"td": {"class": "text-nowrap"}})
    title = tables.Column(_("Incident"))
    finding = tables.Column(_("Finding"))
    received_at = WhenColumn(_("First heard"))
    open_duties = tables.Column(_("Open duties"))
    next_due = WhenColumn(_("Next legal deadline"))


class IncidentFilters(Filters):
    duties = django_filters.ChoiceFilter(
        label=_("Duties"),
        empty_label=_("Open or finished"),
        choices=[("open", _("With open duties")), ("finished", _("Finished"))],
        method="filter_duties",
    )
    finding = django_filters.ChoiceFilter(
        label=_("Finding"), empty_label=_("Any finding"), choices=Incident.Finding.choices
    )

    def filter_duties(self, incidents: QuerySet[Incident], name: str, value: str) -> QuerySet[Incident]:
        return incidents.filter(Q(open_duties__gt=0) if value == "open" else Q(open_duties=0))
