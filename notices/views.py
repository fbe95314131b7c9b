from collections import Counter
from functools import cached_property, partial
from typing import Any

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access import Permission
from core.listing import ListPage
from core.views.base import ActionPage, Guarded, Page
from notices import forms, timeline
from notices.actions import triage
from notices.actions.reading import confirm_reading, correct_receipt
from notices.actions.receiving import ingest
from notices.customers import CustomerLine, affected_customers, with_details
from notices.exposure.result import Verdict
from notices.loading import exposure_of
from notices.models import Notice
from notices.tables import CustomerLineTable, NoticeFilters, NoticeTable
from register.models import FlowPeriod


class Notices(ListPage):
    permission = Permission.READ
    template_name = "notices/notices.html"
    title = _("Notices")
    table_class = NoticeTable
    filters_class = NoticeFilters
    search_fields = ("search_text",)

    def records(self) -> QuerySet[Notice]:
        notices = Notice.objects.defer("text").prefetch_related("readings__provider")
        return notices.alias(is_waiting=Q(status=Notice.Status.WAITING)).order_by(
            "-is_waiting", "-received_at"
        )


class AddNotice(ActionPage[forms.NoticeForm]):
    permission = Permission.CONTRIBUTE
    form_class = forms.NoticeForm
    title = _("Add a provider's notice")
    submit_label = _("Read it")
    done_message = ""

    def perform(self, form: forms.NoticeForm) -> str:
        values = form.cleaned_data
        results = ingest(
            form.content,
            provider=values["provider"],
            received_at=values["received_at"],
            actor=self.user,
        )
        if len(results) != 1:
            counts = Counter(one.status for one in results)
            summary = _("The feed's entries: %(new)d new, %(updated)d updated, %(unchanged)d unchanged.")
            messages.info(
                self.request, summary % {name: counts[name] for name in ("new", "updated", "unchanged")}
            )
            return self.back_url()
        (ingested,) = results
        if ingested.status != "new":
            updated = _(
                "We already had this notice, and took in its new wording, provider or earlier receipt."
            )
            messages.info(
                self.request, updated if ingested.status == "updated" else _("We already have this notice.")
            )
            return ingested.notice.get_absolute_url()
        return reverse("notices:reading", args=[ingested.notice.pk])

    def back_url(self) -> str:
        return reverse("notices:notices")


class OnNotice(Guarded):
    def load(self) -> None:
        self.subject = str(self.notice)

    @cached_property
    def notice(self) -> Notice:
        return get_object_or_404(Notice, pk=self.kwargs["pk"])

    def back_url(self) -> str:
        return self.notice.get_absolute_url()


class NoticePage(OnNotice, Page):
    permission = Permission.READ
    template_name = "notices/notice.html"

    def context(self) -> dict[str, Any]:
        reading = self.notice.reading
        exposure = exposure_of(reading)
        draw = partial(
            timeline.lay_out,
            exposure.all_lines,
            reading.window_start,
            reading.window_end,
            today=timezone.localdate(),
        )
        return {
            "notice": self.notice,
            "reading": reading,
            "exposure": exposure,
            "customers": affected_customers(exposure),
            "timeline": draw(),
            "narrow_timeline": draw(frame=timeline.NARROW),
            "decisions": self.notice.decisions.select_related("decided_by"),
        }


class NoticeCustomers(OnNotice, ListPage):
    permission = Permission.READ
    template_name = "notices/customer_list.html"
    title = _("Customers")
    table_class = CustomerLineTable

    def records(self) -> list[CustomerLine]:
        affected = affected_customers(exposure_of(self.notice.reading))
        return with_details(affected.lines) if affected else []


class ConfirmReading(OnNotice, ActionPage[forms.ReadingForm]):
    permission = Permission.CONTRIBUTE
    form_class = forms.ReadingForm
    template_name = "notices/reading.html"
    title = _("Check the reading")
    submit_label = _("Confirm and see the exposure")
    done_message = _("The reading is confirmed.")

    def form_arguments(self) -> dict[str, Any]:
        return {"notice": self.notice}

    def perform(self, form: forms.ReadingForm) -> None:
        seen = form.cleaned_data["reading_seen"]
        confirm_reading(self.notice, form.values, reading_seen=seen, actor=self.user)


class NotAffected(OnNotice, ActionPage[forms.NotAffectedForm]):
    permission = Permission.DECIDE
    form_class = forms.NotAffectedForm
    title = _("Record that we are not affected")
    submit_label = _("Record the decision")
    done_message = _("Recorded. It will be reopened if the register or the reading shows more at risk.")

    def get_initial(self) -> dict[str, Any]:
        exposure = exposure_of(self.notice.reading)
        if at_risk := sum(line.raises_duties for line in exposure.touched):
            self.warning = (
                _("Flows with personal data that are not ruled out: %d. Your reason should cover them.")
                % at_risk
            )
        return {"exposure_seen": exposure.fingerprint}

    def perform(self, form: forms.NotAffectedForm) -> None:
        triage.decide_not_affected(self.notice, **form.cleaned_data, actor=self.user)


class CorrectReceipt(OnNotice, ActionPage[forms.ReceiptForm]):
    permission = Permission.DECIDE
    form_class = forms.ReceiptForm
    title = _("Correct the time of receipt")

    def get_initial(self) -> dict[str, Any]:
        return {"received_at": self.notice.received_at}

    def perform(self, form: forms.ReceiptForm) -> None:
        correct_receipt(self.notice, **form.cleaned_data, actor=self.user)


class OverrideVerdict(OnNotice, ActionPage[forms.OverrideForm]):
    permission = Permission.DECIDE
    form_class = forms.OverrideForm
    title = _("Override a verdict")
    intro = _("A milder verdict lapses if the reading or this period is corrected. A stronger one stays.")

    def load(self) -> None:
        self.period = get_object_or_404(FlowPeriod, pk=self.kwargs["period"])
        self.subject = f"{self.notice.reference}: {self.period}"

    def get_initial(self) -> dict[str, Any]:
        return {"sent": Verdict.POSSIBLE}

    def perform(self, form: forms.OverrideForm) -> None:
        values = form.cleaned_data
        triage.override_verdict(
            self.notice, self.period, sent=Verdict(values["sent"]), reason=values["reason"], actor=self.user
        )
