import django_filters
import django_tables2 as tables
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.listing import Filters, Table, WhenColumn
from register.models import DataCategory, FlowPeriod
from vendors.models import Provider


class PeriodTable(Table):
    feature = tables.Column(
        _("Feature"), accessor="flow__feature", order_by="flow__feature__key", linkify=True
    )
    provider = tables.Column(_("Provider"), accessor="flow__provider", order_by="flow__provider__key")
    service = tables.Column(_("Service"), accessor="flow__service")
    model = tables.Column(_("Model"), accessor="flow__model", attrs={"td": {"class": "text-nowrap"}})
    categories = tables.Column(_("Data sent"), orderable=False)
    role = tables.Column(_("Our role"))
    region = tables.Column(_("Region"), accessor="flow__region")
    starts_on = WhenColumn(_("From"))
    ends_on = WhenColumn(_("To"))

    def render_categories(self, record: FlowPeriod) -> str:
        return "; ".join(record.facts.categories)


class PeriodFilters(Filters):
    provider = django_filters.ModelChoiceFilter(
        "flow__provider",
        label=_("Provider"),
        empty_label=_("Any provider"),
        queryset=Provider.objects.filter(flows__isnull=False).distinct(),
    )
    role = django_filters.ChoiceFilter(
        label=_("Our role"), empty_label=_("Any role"), choices=FlowPeriod.Role.choices
    )
    state = django_filters.ChoiceFilter(
        label=_("State"),
        empty_label=_("Running or ended"),
        choices=[("running", _("Running")), ("ended", _("Ended"))],
        method="filter_state",
    )

    def filter_state(self, periods: QuerySet[FlowPeriod], name: str, value: str) -> QuerySet[FlowPeriod]:
        ended = Q(ends_on__lt=timezone.localdate())
        return periods.filter(ended if value == "ended" else ~ended)


class FeatureTable(Table):
    name = tables.Column(_("Feature"), linkify=True, order_by="key")
    owner = tables.Column(_("Owner"))
    purpose = tables.Column(_("Purpose"), orderable=False)


class CategoryTable(Table):
    name = tables.Column(_("Category"), order_by="key")
    is_personal = tables.Column(_("Personal data"), order_by=("is_classified", "is_personal"))
    flags = tables.Column(_("Flags"), orderable=False)
    us_element = tables.Column(_("In US law"))
    classify = tables.TemplateColumn(
        verbose_name=_("Action"),
        template_name="register/classify_link.html",
        orderable=False,
        exclude_from_export=True,
    )

    def render_is_personal(self, record: DataCategory) -> str:
        if not record.is_classified:
            return str(_("Assumed, until classified"))
        return str(_("Yes") if record.is_personal else _("No"))

    def render_flags(self, value: list[str]) -> str:
        return ", ".join(value)
