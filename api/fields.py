"""The API's types, and the two kinds of serializer that are built from them."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

from django.db import models
from django.http import QueryDict
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core import times
from core.errors import Refused
from core.models.base import BoundField

OPTIONAL: dict[str, Any] = {"required": False}
BLANK: dict[str, Any] = {"required": False, "allow_blank": True}
NULL: dict[str, Any] = {"required": False, "allow_null": True}


class Moment(serializers.DateTimeField):
    """A time without an offset is refused: guessing its zone could move a deadline."""

    def to_internal_value(self, value: Any) -> datetime:
        try:
            return times.parse_time(str(value))
        except Refused as refusal:
            raise serializers.ValidationError(str(refusal)) from None

    def to_representation(self, value: datetime) -> str:
        return value.astimezone(UTC).isoformat()


@extend_schema_field({"type": "string", "description": "A date, or a time with its offset."})
class Bound(serializers.Field[times.Bound, str, str, Any]):
    def __init__(self, **kwargs: Any) -> None:
        kwargs.pop("model_field", None)
        super().__init__(**{**kwargs, "allow_null": True})

    def to_internal_value(self, data: Any) -> times.Bound:
        try:
            return date.fromisoformat(str(data))
        except ValueError:
            return Moment().to_internal_value(data)

    def to_representation(self, value: times.Bound) -> str:
        return Moment().to_representation(value) if isinstance(value, datetime) else value.isoformat()


class Names(serializers.ListField):
    child = serializers.CharField()


class Id(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, **kwargs)

    def bind(self, field_name: str, parent: Any) -> None:
        """Forms know a related record without the `_id`."""
        self.source = (
            self.source or field_name.removesuffix("_id") if field_name.endswith("_id") else self.source
        )
        super().bind(field_name, parent)


class Name(serializers.CharField):
    """A related record, by its name."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"read_only": True, **kwargs})


class Output(serializers.ModelSerializer[Any]):
    """Every key is always there. Keys may be added, and are never renamed or removed."""

    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        models.DateTimeField: Moment,
        BoundField: Bound,
    }

    def get_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        model: Any = self.Meta.model
        for name, field in super().get_fields().items():
            # A key that ends in _id is an ID, and the same key without that is a name.
            if isinstance(field, serializers.RelatedField | Name) and not field.source:
                is_null = model._meta.get_field(name).null
                fields[f"{name}_id"] = serializers.IntegerField(allow_null=is_null)
            if not isinstance(field, serializers.RelatedField):
                fields[name] = field
        for field in fields.values():
            field.read_only, field.required = True, False
            if isinstance(field, serializers.IntegerField) and field.max_value in (2**15 - 1, 2**31 - 1):
                # Those are PostgreSQL's limits. SQLite's is wider, and one schema must hold for both.
                field.max_value, field.validators = 2**63 - 1, []
        return fields


class Input(serializers.Serializer[Any]):
    """It gives the types. A page's form then applies the rules."""

    def to_internal_value(self, data: Any) -> Any:
        # A mistyped key would otherwise look as if it had been saved.
        if isinstance(data, Mapping) and (unknown := sorted(set(data) - set(self.fields))):
            raise serializers.ValidationError(
                {key[:100]: [_("There is no such key.")] for key in unknown[:20]}
            )
        if isinstance(data, QueryDict):
            refuse_repeats(data)
        return super().to_internal_value(data)


def refuse_repeats(given: QueryDict) -> None:
    """All but the last would be lost."""
    if repeated := [key for key, values in given.lists() if len(values) > 1]:
        raise serializers.ValidationError({key: [_("Give it once.")] for key in repeated})


class Versioned(Input):
    version = serializers.IntegerField(
        required=False, help_text="The one that you read. If the record has changed since, the answer is 409."
    )


class ReasonSerializer(Input):
    reason = serializers.CharField()
