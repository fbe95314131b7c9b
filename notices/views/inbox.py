from collections import Counter

from django.contrib import messages
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access import Permission
from core.listing import ListPage
from core.views.base import ActionPage
from notices.actions.receiving import ingest
from notices.forms.notices import NoticeForm
from notices.models import Notice, Question
from notices.tables import BacklogTable, InboxTable, NoticeFilters, NoticeTable


class Notices(ListPage):
    permission = Permission.READ
    template_name = "notices/notices.html"
    title = _("Notices")
    table_class = NoticeTable
    filters_class = NoticeFilters
    search_fields = ("search_text",)

    def records(self) -> QuerySet[Notice]:
        return (
            Notice.objects.listed().select_related("source").order_by("-received_at", "-published_at", "-pk")
        )


class Inbox(ListPage):
    permission = Permission.READ
    template_name = "notices/inbox.html"
    title = _("Inbox")
    table_class = InboxTable
    search_fields = ("search_text",)

    def records(self) -> QuerySet[Notice]:
        return Notice.objects.listed().inbox()

    def asked(self) -> QuerySet[Question]:
        waiting = Question.objects.filter(closed_at=None, chase_at__gt=timezone.now())
        return waiting.prefetch_related("notice__provider").order_by("chase_at")

    def backlog_count(self) -> int:
        return Notice.objects.touching_backlog().count()


class Backlog(ListPage):
    permission = Permission.READ
    template_name = "notices/backlog.html"
    title = _("Older notices that touch our flows")
    table_class = BacklogTable
    search_fields = ("search_text",)

    def records(self) -> QuerySet[Notice]:
        return Notice.objects.listed().select_related("source").touching_backlog()


class AddNotice(ActionPage[NoticeForm]):
    permission = Permission.CONTRIBUTE
    form_class = NoticeForm
    title = _("Add a provider's notice")
    submit_label = _("Read it")
    done_message = ""

    def perform(self, form: NoticeForm) -> str:
        values = form.cleaned_data
        results = ingest(
            form.content,
            url=values["url"],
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
            return reverse("notices:all")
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
