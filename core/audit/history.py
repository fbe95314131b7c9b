"""Reading the audit log: what happened to a record, and what it said at an earlier time."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Q, QuerySet
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from core.bulk import batches
from core.models import AuditEntry


class Difference(NamedTuple):
    name: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.name}: {self.before or _('blank')} → {self.after or _('blank')}"


def entries_about(*subjects: QuerySet[Any]) -> QuerySet[AuditEntry]:
    """The entries about any of these records, the newest first."""
    about = (
        Q(
            object_type=records.model._meta.label_lower,
            object_id__in=records.order_by().values(pk_as_text=Cast("pk", models.CharField())),
        )
        for records in subjects
    )
    return (
        AuditEntry.objects.filter(Q.create(list(about), Q.OR)).select_related("details").order_by("-sequence")
    )


def details_of(entry: AuditEntry) -> dict[str, Any]:
    details: dict[str, Any] = json.loads(entry.details.text) if hasattr(entry, "details") else {}
    return details


def differences_in(entry: AuditEntry) -> list[Difference]:
    details = details_of(entry)
    before, after = details.get("before") or {}, details.get("after") or {}
    found = (
        Difference(name.replace("_", " ").capitalize(), in_words(before.get(name)), in_words(after.get(name)))
        for name in before | after
    )
    return [difference for difference in found if difference.before != difference.after]


def in_words(value: object) -> str:
    match value:
        case {"name": name, "id": int()}:
            return str(name)
        case dict():
            return ", ".join(f"{key}: {in_words(item)}" for key, item in value.items())
        case list() | tuple():
            return "; ".join(
                ": ".join(filter(None, map(in_words, item))) if isinstance(item, list) else in_words(item)
                for item in value
            )
        case bool():
            return _("yes") if value else _("no")
    return "" if value is None else str(value)


def rewind(records: Iterable[models.Model], moment: datetime) -> None:
    """Give these copies of one model's records the values that they had then. Never save them."""
    copies = defaultdict(list)
    for record in records:
        copies[str(record.pk)].append(record)
    for ids in batches(copies):
        meta = copies[ids[0]][0]._meta
        fields = {field.name: field for field in meta.fields}
        later = AuditEntry.objects.filter(object_type=meta.label_lower, object_id__in=ids, at__gt=moment)
        for entry in later.select_related("details").order_by("-sequence"):
            for name, value in (details_of(entry).get("before") or {}).items():
                if field := fields.get(name):
                    earlier = value["id"] if field.is_relation and value else field.to_python(value)
                    for record in copies[entry.object_id]:
                        setattr(record, field.attname, earlier)
