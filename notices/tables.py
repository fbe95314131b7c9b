import django_filters
import django_tables2 as tables
from django.utils.translation import gettext_lazy as _

from core.listing import Filters, Table, WhenColumn
from notices.models import Notice


class NoticeTable(Table):
    title = tables.Column(_("Notice"), linkify=True, order_by="search_text")
    provider = tables.Column(_("Provider"), accessor="reading__provider", orderable=False)
    received_at = WhenColumn(_("Received"))
    status = tables.Column(_("Status"))


class NoticeFilters(Filters):
    status = django_filters.ChoiceFilter(
        label=_("Status"), empty_label=_("Any status"), choices=Notice.Status.choices
    )
