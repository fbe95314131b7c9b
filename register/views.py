from functools import cached_property
from typing import Any

from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from core.access import Permission
from core.listing import ListPage
from core.views.base import ActionPage, Guarded, Page
from register import forms, tables
from register.actions import categories, features, flows
from register.actions.importing import import_register
from register.columns import COLUMNS
from register.models import Attestation, DataCategory, Feature, FlowPeriod

BY_START = F("starts_on").asc(nulls_first=True)


class Flows(ListPage):
    permission = Permission.READ
    template_name = "register/flows.html"
    title = _("Register")
    table_class = tables.PeriodTable
    filters_class = tables.PeriodFilters
    search_fields = ("flow__feature__key", "flow__provider__search_text", "flow__search_text")
    attestation = staticmethod(Attestation.current)

    def records(self) -> QuerySet[FlowPeriod]:
        return FlowPeriod.objects.believed().in_full().order_by("flow__feature__key", BY_START, "pk")


class Features(ListPage):
    permission = Permission.READ
    template_name = "register/list.html"
    title = _("Features")
    table_class = tables.FeatureTable
    search_fields = ("key",)

    def records(self) -> QuerySet[Feature]:
        return Feature.objects.all()


class Categories(ListPage):
    permission = Permission.READ
    template_name = "register/list.html"
    title = _("Data categories")
    table_class = tables.CategoryTable
    search_fields = ("key",)

    def records(self) -> QuerySet[DataCategory]:
        return DataCategory.objects.order_by("is_classified", "key")


class FeaturePage(Page):
    permission = Permission.READ
    template_name = "register/feature.html"

    def context(self) -> dict[str, Any]:
        feature = get_object_or_404(Feature, pk=self.kwargs["pk"])
        periods = FlowPeriod.objects.filter(flow__feature=feature).in_full().order_by(BY_START, "pk")
        return {
            "feature": feature,
            "periods": [period for period in periods if not period.superseded_at],
            "superseded": [period for period in periods if period.superseded_at],
        }


class SaveFeature(ActionPage[forms.FeatureForm]):
    permission = Permission.CONTRIBUTE
    form_class = forms.FeatureForm
    title = _("Feature")

    @cached_property
    def feature(self) -> Feature:
        return get_object_or_404(Feature, pk=self.kwargs["pk"]) if self.kwargs else Feature()

    def form_arguments(self) -> dict[str, Any]:
        return {"record": self.feature}

    def perform(self, form: forms.FeatureForm) -> None:
        features.save_feature(self.feature, form.values, version=form.version_seen, actor=self.user)

    def back_url(self) -> str:
        return self.feature.get_absolute_url() if self.feature.pk else reverse("register:flows")


class AddPeriod(ActionPage[forms.PeriodForm]):
    permission = Permission.CONTRIBUTE
    form_class = forms.PeriodForm
    title = _("Add a flow")
    intro = _("Leave blank what you do not know. A blank never rules a flow out of a notice.")

    def load(self) -> None:
        self.feature = get_object_or_404(Feature, pk=self.kwargs["pk"])
        self.subject = str(self.feature)

    def perform(self, form: forms.PeriodForm) -> None:
        for warning in self.record(form.values):
            messages.warning(self.request, warning)

    def record(self, values: dict[str, Any]) -> list[str]:
        return flows.add_period(self.feature, values, actor=self.user)

    def back_url(self) -> str:
        return self.feature.get_absolute_url()


class OnPeriod(Guarded):
    def load(self) -> None:
        self.subject = str(self.period)

    @cached_property
    def period(self) -> FlowPeriod:
        return get_object_or_404(FlowPeriod.objects.in_full(), pk=self.kwargs["pk"])

    def back_url(self) -> str:
        return self.period.flow.feature.get_absolute_url()


class CorrectPeriod(OnPeriod, AddPeriod):
    title = _("Correct or end a flow")
    intro = _(
        "The earlier version is kept. If the facts changed on some day, add a flow from that day instead."
    )

    def get_initial(self) -> dict[str, Any]:
        return forms.PeriodForm.initial_for(self.period)

    def record(self, values: dict[str, Any]) -> list[str]:
        return flows.correct_period(self.period, values, actor=self.user)


class WithdrawPeriod(OnPeriod, ActionPage[forms.WithdrawalForm]):
    permission = Permission.CONTRIBUTE
    form_class = forms.WithdrawalForm
    title = _("Withdraw a flow that never ran")
    intro = _(
        "Notices will not be checked against it. If it ran and then stopped, give it an end date instead."
    )
    submit_label = _("Withdraw")

    def perform(self, form: forms.WithdrawalForm) -> None:
        flows.withdraw_period(self.period, reason=form.cleaned_data["reason"], actor=self.user)


class Classify(ActionPage[forms.CategoryForm]):
    permission = Permission.DECIDE
    form_class = forms.CategoryForm
    title = _("Classify a data category")

    def load(self) -> None:
        self.category = get_object_or_404(DataCategory, pk=self.kwargs["pk"])
        self.subject = str(self.category)

    def form_arguments(self) -> dict[str, Any]:
        return {"record": self.category}

    def perform(self, form: forms.CategoryForm) -> None:
        categories.classify(self.category, form.values, version=form.version_seen, actor=self.user)

    def back_url(self) -> str:
        return reverse("register:categories")


class Attest(ActionPage[forms.AttestationForm]):
    permission = Permission.DECIDE
    form_class = forms.AttestationForm
    title = _("Attest that the register is complete")
    intro = _("For a notice about an earlier time, Breachclock will say that flows may be missing.")
    submit_label = _("Attest")

    def perform(self, form: forms.AttestationForm) -> None:
        features.attest_complete(form.cleaned_data["complete_since"], actor=self.user)

    def back_url(self) -> str:
        return reverse("register:flows")


class Import(ActionPage[forms.ImportForm]):
    permission = Permission.CONTRIBUTE
    form_class = forms.ImportForm
    template_name = "register/import.html"
    title = _("Import the register")
    submit_label = _("Import")
    columns = COLUMNS

    def form_valid(self, form: forms.ImportForm) -> HttpResponse:
        values = form.cleaned_data
        result = import_register(
            values["file"],
            date_order=values["date_order"] or None,
            dry_run=values["dry_run"],
            actor=self.user,
        )
        return self.render_to_response(
            self.get_context_data(form=form, result=result, dry_run=values["dry_run"])
        )

    def back_url(self) -> str:
        return reverse("register:flows")
