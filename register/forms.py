from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from core.fields import DayField, FileContentField, ListField
from core.forms import Form, RecordForm, SuggestingInput, field_for, reason_field
from core.tabular import cells
from core.tabular.reader import SIZE_LIMIT
from register.models import DataCategory, Feature, Flow, FlowPeriod
from vendors.forms import ProviderNameField
from vendors.models import Service


class FeatureForm(RecordForm):
    name = field_for(
        Feature, "name", help_text=_("Something the product does, such as “Support reply drafts”.")
    )
    owner = field_for(Feature, "owner", help_text=_("The team or person who knows what it sends."))
    purpose = field_for(Feature, "purpose")
    legal_entity = field_for(Feature, "legal_entity", empty_label=_("The main legal entity"))


def service_names() -> list[str]:
    return sorted(set(Service.objects.values_list("name", flat=True)))


class PeriodForm(Form):
    provider = ProviderNameField(
        label=_("Provider"), required=False, help_text=_("A new name adds a provider.")
    )
    service = field_for(Flow, "service", widget=SuggestingInput(service_names))
    model = field_for(Flow, "model")
    region = field_for(Flow, "region", help_text=_("Such as EU, US or Global."))
    categories = forms.MultipleChoiceField(
        label=_("Data sent"),
        required=False,
        choices=lambda: [(name, name) for name in DataCategory.objects.values_list("name", flat=True)],
        widget=forms.CheckboxSelectMultiple,
    )
    other_categories = ListField(
        label=_("Other data"), required=False, help_text=_("Separate with semicolons.")
    )
    people = ListField(label=_("People"), required=False, help_text=_("Such as Customers; Employees."))
    role = forms.ChoiceField(
        label=_("Our role"),
        required=False,
        choices=[("", _("Not known")), *FlowPeriod.Role.choices],
        help_text=_("Processor, if we handle this data on a customer's behalf."),
    )
    starts_on = DayField(label=_("From"), required=False)
    ends_on = DayField(label=_("To"), required=False, help_text=_("The last day. Blank means still running."))
    longest_prompt = forms.IntegerField(
        label=_("Longest prompt (tokens)"), required=False, min_value=0, max_value=cells.LARGEST_NUMBER
    )
    sections = {
        _("Where it goes"): ("provider", "service", "model", "region"),
        _("When"): ("starts_on", "ends_on"),
        _("What is sent"): ("categories", "other_categories", "people", "role", "longest_prompt"),
    }

    @staticmethod
    def initial_for(period: FlowPeriod) -> dict[str, Any]:
        flow = period.flow
        route = {part: getattr(flow, part) for part in Flow.NORMAL_FORMS}
        return {"provider": flow.provider or "", **route, **vars(period.facts)}

    @property
    def values(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        values["categories"] = [*values["categories"], *values.pop("other_categories")]
        # "Unknown" typed as a provider or a model must not pass for the name of one.
        return values | {part: cells.known(values[part]) for part in ("provider", *Flow.NORMAL_FORMS)}


class WithdrawalForm(Form):
    reason = reason_field(_("Why was it recorded by mistake?"))


class CategoryForm(RecordForm):
    is_personal = field_for(DataCategory, "is_personal")
    is_special = field_for(DataCategory, "is_special")
    is_criminal = field_for(DataCategory, "is_criminal")
    is_high_risk = field_for(
        DataCategory, "is_high_risk", help_text=_("Such as financial data or ID numbers.")
    )
    us_element = field_for(DataCategory, "us_element")


class AttestationForm(Form):
    complete_since = DayField(label=_("The register holds every flow since"))


class ImportForm(Form):
    file = FileContentField(label=_("CSV file"), limit=SIZE_LIMIT)
    date_order = forms.ChoiceField(
        label=_("Dates such as 03/04/2026"),
        required=False,
        choices=[
            ("", _("Work it out, and ask if unsure")),
            ("dmy", _("Day first")),
            ("mdy", _("Month first")),
        ],
    )
    dry_run = forms.BooleanField(label=_("Only check the file, and save nothing"), required=False)
