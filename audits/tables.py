import django_filters
from django.utils.translation import gettext_lazy as _

from core.audit.log import Event
from core.listing import Filters


class AuditFilters(Filters):
    actor_kind = django_filters.ChoiceFilter(
        label=_("Actor"),
        empty_label=_("Anyone"),
        choices=[("user", _("People")), ("link", _("Vendors' links")), ("system", _("The system"))],
    )
    action = django_filters.ChoiceFilter(
        label=_("Action"),
        empty_label=_("Any action"),
        choices=lambda: sorted(
            ((name, event.wording) for name, event in Event.by_name.items()), key=lambda pair: str(pair[1])
        ),
    )
