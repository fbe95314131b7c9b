import json
from typing import Any

import django_filters
import django_tables2 as tables
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from core.audit.log import Event
from core.listing import Filters, Table, WhenColumn
from core.models import AuditEntry


def details_of(entry: AuditEntry) -> dict[str, Any]:
    details: dict[str, Any] = json.loads(entry.details.text) if hasattr(entry, "details") else {}
    return details


def in_words(value: object) -> str:
    match value:
        case {"name": name, "id": int()}:
            return str(name)
        case dict():
            return ", ".join(f"{key}: {in_words(item)}" for key, item in value.items())
        case list():
            return "; ".join(map(in_words, value))
        case bool():
            return str(_("yes") if value else _("no"))
    return "" if value is None else str(value)


class AuditTable(Table):
    sequence = tables.Column(_("No."))
    at = WhenColumn(_("When"), order_by="sequence")
    what = tables.Column(_("What happened"), accessor="action", orderable=False)
    changes = tables.Column(_("Details"), accessor="action", orderable=False)

    def render_what(self, record: AuditEntry) -> str:
        details, event = details_of(record), Event.by_name.get(record.action)
        wording = event.wording if event else record.action
        return f"{details.get('actor', '')} {wording} “{details.get('object', '')}”"

    def render_changes(self, record: AuditEntry) -> str:
        details = details_of(record)
        before, after = details.get("before") or {}, details.get("after") or {}
        changes = [
            (name.replace("_", " "), in_words(before.get(name)), in_words(after.get(name)))
            for name in before | after
            if in_words(before.get(name)) != in_words(after.get(name))
        ]
        return render_to_string("audits/changes.html", {"changes": changes, "is_change": bool(before)})

    def value_changes(self, record: AuditEntry) -> str:
        return record.details.text if hasattr(record, "details") else ""


class AuditFilters(Filters):
    actor_kind = django_filters.ChoiceFilter(
        label=_("Actor"),
        empty_label=_("Anyone"),
        choices=[("user", _("People")), ("system", _("The system"))],
    )
    action = django_filters.ChoiceFilter(
        label=_("Action"),
        empty_label=_("Any action"),
        choices=lambda: sorted(
            ((name, event.wording) for name, event in Event.by_name.items()), key=lambda pair: str(pair[1])
        ),
    )
