from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from core.fields import ListField, MomentField
from core.forms import Form, RecordForm, SuggestingInput, field_for, reason_field
from core.models import LegalEntity, User
from core.models.base import NAME_LENGTH
from incidents.models import Duty, Incident, Report

ROLES = [
    ("controller", _("Controller: we owe the authority")),
    ("processor", _("Processor: we owe our customers")),
]
LARGEST_COUNT = 10**12


class EntityChoice(Form):
    """Asks for the legal entity only where there is more than one."""

    legal_entity = forms.ModelChoiceField(
        LegalEntity.objects.all(), label=_("Legal entity"), empty_label=None, required=False
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if LegalEntity.objects.count() == 1:
            self.fields["legal_entity"].widget = forms.HiddenInput()

    def clean_legal_entity(self) -> LegalEntity:
        return self.cleaned_data["legal_entity"] or LegalEntity.main()


class OpenForm(EntityChoice):
    title = field_for(Incident, "title", help_text=_("This is all that is needed. The rest can wait."))
    received_at = MomentField(
        label=_("When did we first hear of it?"), required=False, help_text=_("Blank means now.")
    )
    role = forms.ChoiceField(
        label=_("Our role"), required=False, choices=[("", _("Both, or not known yet")), *ROLES]
    )
    description = field_for(Incident, "description")
    field_order = ["title", "received_at", "role", "legal_entity"]


class AddDutyForm(EntityChoice):
    role = forms.ChoiceField(label=_("Our role"), choices=ROLES)
    reason = reason_field(_("Why?"))


class AwarenessForm(Form):
    aware_at = MomentField(
        label=_("When did we become aware?"),
        help_text=_("If a provider told us that our data was affected, that is when its message arrived."),
    )
    reason = reason_field(
        _("What made us reasonably certain then?"), _("The report to the authority quotes this.")
    )


class ReasonForm(Form):
    reason = reason_field(_("Reason"), _("An authority may ask to see it."))


class ClosingForm(ReasonForm):
    scope_seen = forms.CharField(widget=forms.HiddenInput)


class FactsForm(RecordForm):
    title = field_for(Incident, "title")
    description = field_for(Incident, "description", help_text=_("Do not name the people affected."))
    kinds = forms.MultipleChoiceField(
        label=_("Kind of breach"),
        required=False,
        choices=Incident.Kind.choices,
        widget=forms.CheckboxSelectMultiple,
    )
    began = MomentField(label=_("Breach began"), required=False, time_optional=True)
    ended = MomentField(label=_("Breach ended"), required=False, time_optional=True)
    provider_knew = MomentField(label=_("Provider knew"), required=False, time_optional=True)
    published = MomentField(label=_("Notice published"), required=False, time_optional=True)
    people = ListField(
        label=_("Categories of people"), required=False, help_text=_("Separate with semicolons.")
    )
    people_count = field_for(Incident, "people_count", max_value=LARGEST_COUNT)
    categories = ListField(label=_("Categories of data"), required=False, widget=forms.Textarea({"rows": 2}))
    record_count = field_for(Incident, "record_count", max_value=LARGEST_COUNT)
    consequences = field_for(Incident, "consequences")
    measures = field_for(Incident, "measures", help_text=_("Include what lessens the harm."))
    telling_people = field_for(
        Incident,
        "telling_people",
        help_text=_("If a high risk is likely, Art. 34 requires it without undue delay."),
    )
    delay_reason = field_for(Incident, "delay_reason", help_text=_("Needed only after the 72 hours."))
    sections = {
        _("Nature of the breach, Art. 33(3)(a)"): ("title", "description", "kinds"),
        _("When"): ("began", "ended", "provider_knew", "published"),
        _("People and records, Art. 33(3)(a)"): ("people", "people_count", "categories", "record_count"),
        _("Consequences and measures, Art. 33(3)(c) and (d)"): (
            "consequences",
            "measures",
            "telling_people",
            "delay_reason",
        ),
    }


class IssueForm(Form):
    version = forms.IntegerField(widget=forms.HiddenInput)


class FilingForm(Form):
    filed_at = MomentField(label=_("When?"))
    method = forms.CharField(
        label=_("How?"),
        max_length=NAME_LENGTH,
        widget=SuggestingInput(lambda: [_("Web form"), _("Email"), _("Post"), _("Telephone")]),
    )
    reference = forms.CharField(label=_("Their reference"), max_length=NAME_LENGTH, required=False)
    report = forms.ModelChoiceField(
        Report.objects.none(),
        label=_("Report that was filed"),
        required=False,
        empty_label=_("None of these"),
    )

    def __init__(self, *args: Any, duty: Duty, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        reports = duty.incident.reports.filter(legal_entity=duty.legal_entity)
        if duty.is_to_authority and reports:
            self.fields["report"].queryset = reports  # type: ignore[attr-defined]
            self.initial["report"] = reports.last()
        else:
            del self.fields["report"]


class MembersForm(Form):
    members = forms.ModelMultipleChoiceField(
        User.objects.filter(
            is_active=True, is_contributor=True, is_privacy_lead=False, is_administrator=False
        ),
        label=_("Contributors"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


class LinkNoticeForm(Form):
    def __init__(self, *args: Any, person: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        incidents = Incident.objects.visible_to(person).order_by("-pk")
        self.fields["incident"] = forms.ModelChoiceField(incidents, label=_("Incident"))
