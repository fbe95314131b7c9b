from typing import Any

import django_filters
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.base import EditableResource
from api.fields import BLANK, NULL, OPTIONAL, Id
from api.filters import IdFilter, WordsFilter
from api.serializers import Output, Versioned
from register.actions import customers
from register.forms import customers as forms
from register.models import Contact, Customer, FeatureUse, NoticeTerm
from register.models.customers import CustomerPart

_PART = ("id", "version", "customer", "starts_on", "ends_on")


class CustomerSerializer(Output):
    use_known = serializers.BooleanField(source="is_use_known")

    class Meta:
        model = Customer
        fields = ("id", "version", "name", "address", "use_known")


class CustomerInput(Versioned):
    name = serializers.CharField()
    address = serializers.CharField(**BLANK)
    use_known = serializers.BooleanField(
        **OPTIONAL, source="is_use_known", help_text="Until it is true, any breach possibly affects them."
    )


class CustomerFilters(django_filters.FilterSet):
    q = WordsFilter()


class Customers(EditableResource):
    """Organisations whose data we process."""

    area = "register"
    queryset = Customer.objects.order_by("pk")
    serializer_class, input_class, form_class = CustomerSerializer, CustomerInput, forms.CustomerForm
    filterset_class = CustomerFilters

    def save(self, record: Customer, values: dict[str, Any], version: int | None) -> None:
        customers.save_customer(record, values, version=version, actor=self.user)


class PartInput(Versioned):
    customer_id = Id(help_text="It cannot be changed.")
    starts_on = serializers.DateField(**NULL)
    ends_on = serializers.DateField(**NULL)


class PartFilters(django_filters.FilterSet):
    customer_id = IdFilter("customer")


class Parts(EditableResource):
    area = "register"
    filterset_class = PartFilters
    owner = "customer"

    def save(self, record: CustomerPart, values: dict[str, Any], version: int | None) -> None:
        customers.save_part(record, values, version=version, actor=self.user)

    def destroy(self, request: Request, pk: int) -> Response:
        """For one that was never true. One that has ended gets `ends_on` instead."""
        customers.remove_part(self.get_object(), actor=self.user)
        return Response(status=204)


class ContactSerializer(Output):
    class Meta:
        model = Contact
        fields = (*_PART, "name", "email", "phone", "position")


class ContactInput(PartInput):
    name = serializers.CharField(**BLANK)
    email = serializers.CharField(**BLANK)
    phone = serializers.CharField(**BLANK)
    position = serializers.CharField(**BLANK)


class Contacts(Parts):
    """Whom to tell at a customer."""

    queryset = Contact.objects.order_by("pk")
    serializer_class, input_class, form_class = ContactSerializer, ContactInput, forms.ContactForm


class FeatureUseSerializer(Output):
    class Meta:
        model = FeatureUse
        fields = (*_PART, "feature")


class FeatureUseInput(PartInput):
    feature_id = Id(allow_null=True, help_text="Null is all of them.")


class FeatureUses(Parts):
    """Which features a customer used, and when."""

    queryset = FeatureUse.objects.order_by("pk")
    serializer_class, input_class, form_class = FeatureUseSerializer, FeatureUseInput, forms.UseForm


class NoticeTermSerializer(Output):
    class Meta:
        model = NoticeTerm
        fields = (*_PART, "amount", "unit", "counts_from", "clause", "wording")


class NoticeTermInput(PartInput):
    amount = serializers.IntegerField(**NULL)
    unit = serializers.ChoiceField(NoticeTerm.Unit.choices)
    counts_from = serializers.ChoiceField(NoticeTerm.Trigger.choices, **BLANK)
    clause = serializers.CharField(**BLANK)
    wording = serializers.CharField(**BLANK)


class NoticeTerms(Parts):
    """How soon we promised to tell a customer of a breach."""

    queryset = NoticeTerm.objects.order_by("pk")
    serializer_class, input_class, form_class = NoticeTermSerializer, NoticeTermInput, forms.TermForm
