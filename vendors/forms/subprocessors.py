from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.fields import DayField, UploadField
from core.forms import FileOrTextForm, Form, field_for
from vendors.models import SubprocessorList
from vendors.subprocessor_reader.tables import SIZE_LIMIT
from vendors.subprocessors import Comparison


class ListForm(FileOrTextForm):
    file = UploadField(
        label=_("File"),
        required=False,
        limit=SIZE_LIMIT,
        help_text=_("The saved page (HTML or Markdown) or a spreadsheet, up to 5 MB."),
    )
    text = forms.CharField(
        label=_("Or paste the table, with its headings"), required=False, widget=forms.Textarea({"rows": 3})
    )
    dated = DayField(
        label=_("Announced on"),
        initial=timezone.localdate,
        help_text=_("When the provider told us, or changed its page. The time to object counts from then."),
    )


class ApplyForm(Form):
    seen = forms.CharField(widget=forms.HiddenInput)
    may_object = forms.BooleanField(label=_("Start the objection period"), required=False)

    def __init__(self, *args: Any, comparison: Comparison, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.comparison, self.near_misses = comparison, comparison.book.near_misses()
        self.initial = {
            "seen": comparison.fingerprint,
            "may_object": bool(comparison.kept or comparison.removed),
        }
        for index, (name, similar) in enumerate(self.near_misses.items()):
            self.fields[f"same_as_{index}"] = forms.ChoiceField(
                label=_("“%s” is") % name,
                required=False,
                choices=[("", _("A new provider")), *((one, _("The same as %s") % one) for one in similar)],
            )
        self.new_rows = list({entry.name: entry for _provider, entry in comparison.added}.values())
        for index, entry in enumerate(self.new_rows):
            self.fields[f"add_{index}"] = forms.BooleanField(
                label=entry.name, help_text=" · ".join(entry.details.values()), required=False, initial=True
            )
        for link in comparison.removed:
            self.fields[f"end_{link.pk}"] = forms.BooleanField(
                label=link.subprocessor.name, required=False, initial=True
            )

    def name_fields(self) -> list[forms.BoundField]:
        return [self[f"same_as_{index}"] for index in range(len(self.near_misses))]

    def addition_fields(self) -> list[forms.BoundField]:
        return [self[f"add_{index}"] for index in range(len(self.new_rows))]

    def removal_fields(self) -> list[forms.BoundField]:
        return [self[f"end_{link.pk}"] for link in self.comparison.removed]

    @property
    def values(self) -> dict[str, Any]:
        given = self.cleaned_data
        return {
            "same_as": {name: given[f"same_as_{index}"] for index, name in enumerate(self.near_misses)},
            "skip": [entry.name for index, entry in enumerate(self.new_rows) if not given[f"add_{index}"]],
            "keep": [link.pk for link in self.comparison.removed if not given[f"end_{link.pk}"]],
            "may_object": given["may_object"],
            "seen": given["seen"],
        }


class ResponseForm(Form):
    response = field_for(SubprocessorList, "response", required=True)
    note = field_for(SubprocessorList, "response_note", required=True)
