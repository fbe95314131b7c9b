from datetime import date
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from core.audit.readable import in_words
from core.fields import FileContentField, ListField, MomentField, WebAddressField
from core.forms import Form, MergingForm, field_for
from core.tabular.cells import LARGEST_NUMBER, known
from core.templatetags.display import when
from notices.formats import SIZE_LIMIT
from notices.models import Notice, Reading
from vendors.forms.providers import ProviderNameField


class NoticeForm(Form):
    text = forms.CharField(
        label=_("Paste the notice"), required=False, widget=forms.Textarea({"rows": 12, "autofocus": True})
    )
    file = FileContentField(
        label=_("Or upload it"),
        required=False,
        limit=SIZE_LIMIT,
        help_text=_("A mail (.eml or .msg), PDF, DOCX, HTML or text, a feed, or a CSAF or OSV advisory."),
    )
    url = WebAddressField(
        label=_("Or give its address"),
        required=False,
        help_text=_(
            "It is checked for edits for 90 days. If the page cannot be fetched, paste its text as well."
        ),
    )
    received_at = MomentField(
        label=_("When did it reach us?"),
        required=False,
        help_text=_(
            "Give both the date and the time that it arrived, not when someone opened it. "
            "Blank means now or, for a mail, its own time."
        ),
    )
    provider = ProviderNameField(
        label=_("Provider"), required=False, help_text=_("Only if the text does not say.")
    )

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        if self.errors:
            return values
        if values["text"] and values["file"]:
            self.add_error("text", _("Paste the notice or upload it, but not both."))
        elif not (values["text"] or values["file"] or values["url"]):
            self.add_error("text", _("The notice is empty. Paste it, choose a file or give its address."))
        return values

    @property
    def content(self) -> bytes | None:
        content: bytes = self.cleaned_data["file"] or self.cleaned_data["text"].encode()
        return content or None


class ReadingForm(MergingForm):
    reading_seen = forms.IntegerField(widget=forms.HiddenInput)
    is_security = field_for(Reading, "is_security", required=False)
    provider = ProviderNameField(label=_("Provider"), required=False)
    other_providers = ListField(
        label=_("Other providers involved"), required=False, help_text=_("Flows to them count as possible.")
    )
    services = ListField(label=_("Services"), required=False, help_text=_("Blank means any."))
    model_names = ListField(
        label=_("Models"), required=False, help_text=_("Blank means any. Separate several with semicolons.")
    )
    regions = ListField(label=_("Regions"), required=False, help_text=_("Blank means any."))
    window_start = MomentField(label=_("Window opens"), required=False, time_optional=True)
    window_end = MomentField(label=_("Window closes"), required=False, time_optional=True)
    concerns_stored_data = field_for(
        Reading,
        "concerns_stored_data",
        required=False,
        help_text=_("Such as a database, a backup or logs. Flows that ended earlier then count as possible."),
    )
    crossed_tenants = field_for(Reading, "crossed_tenants", required=False)
    prompts_longer_than = forms.IntegerField(
        label=_("Only prompts longer than (tokens)"), required=False, min_value=0, max_value=LARGEST_NUMBER
    )
    condition_direction = forms.ChoiceField(label=_("What that length describes"), choices=Reading.DIRECTIONS)
    other_conditions = field_for(Reading, "other_conditions", help_text=_("They rule nothing out."))
    data_named = ListField(label=_("Data at risk"), required=False)
    data_denied = ListField(label=_("Data said not to be"), required=False)
    components = ListField(
        label=_("Software at fault"),
        required=False,
        help_text=_("Flows to a provider that runs it are possible."),
    )
    is_about_software = field_for(Reading, "is_about_software", required=False)
    concerns_account = field_for(Reading, "concerns_account", required=False)
    content_denial = field_for(
        Reading,
        "content_denial",
        help_text=_("Quote the notice. Once you confirm it, this rules out every flow."),
    )

    def __init__(self, *args: Any, notice: Notice, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.newest = notice.newest_reading
        self.offered = notice.reading_to_check()
        self.confirmed = notice.reading.as_values()
        self.initial = {**self.offered.as_values(), "reading_seen": self.newest.pk}

    @cached_property
    def quotations(self) -> list[str]:
        evidence = self.newest.evidence
        return list(dict.fromkeys(quote for name in self.fields for quote in evidence.get(name, [])))

    def rows(self) -> list[tuple[forms.BoundField, list[tuple[int, str]], str]]:
        """Each field, with the numbered sentences that its proposal came from and the reader's note."""
        numbers = {quote: number for number, quote in enumerate(self.quotations, start=1)}
        notes = dict(self.newest.notes)
        for name, value in self.newest.as_values().items():
            if self.initial[name] != self.confirmed[name]:
                notes[name] = _("Widened for the new wording. It was: %s") % _shown(self.confirmed[name])
            elif value != self.initial[name]:
                notes[name] = _("The reader suggests: %s") % _shown(value)
        return [
            (
                field,
                [(numbers[one], one) for one in self.newest.evidence.get(field.name, [])],
                notes.get(field.name, ""),
            )
            for field in self.visible_fields()
        ]

    @property
    def values(self) -> dict[str, Any]:
        values = {name: value for name, value in self.cleaned_data.items() if name != "reading_seen"}
        # "Unknown" or "all" is no name, and must not rule out everything that has one.
        for part in ("services", "model_names", "regions"):
            if any(not known(name) or name.casefold() in ("all", "any") for name in values[part]):
                values[part] = []
        return values | {"provider": known(values["provider"])}


def _shown(value: object) -> str:
    return (when(value) if isinstance(value, date) else in_words(value)) or str(_("blank"))
