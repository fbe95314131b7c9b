from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from audits.findings import findings
from audits.search import search
from audits.tables import AuditFilters
from core.access import Permission
from core.listing import ListPage
from core.models import AuditEntry, AuditHead
from core.views.base import Page
from core.views.history import AuditTable
from incidents.clocks import clocks_of, open_duties
from incidents.models import Duty, Incident
from notices.models import Notice
from register.actions.reminders import features_to_confirm
from register.models import Feature, Proposal

CLOCKS_SHOWN = NOTICES_SHOWN = 10


class Today(Page):
    permission = Permission.READ
    template_name = "audits/today.html"

    def context(self) -> dict[str, Any]:
        inbox = Notice.objects.listed().inbox()
        clocks = clocks_of(open_duties(self.user))
        running = Incident.objects.visible_to(self.user).filter(closed_at=None)
        return {
            "clocks": clocks[:CLOCKS_SHOWN],
            "more_clocks": len(clocks[CLOCKS_SHOWN:]),
            "quiet_incidents": running.exclude(duties__state=Duty.State.OPEN),
            "notices": inbox[:NOTICES_SHOWN],
            "notice_count": inbox.count(),
            "findings": findings(),
            "proposal_count": Proposal.objects.filter(state=Proposal.State.WAITING).count(),
            "confirm_count": features_to_confirm(Feature.objects.all(), by=self.user).count(),
        }


class Search(Page):
    permission = Permission.READ
    template_name = "audits/search.html"
    title = _("Search")

    def context(self) -> dict[str, Any]:
        query = self.request.GET.get("q", "")[:200].strip()
        groups = search(query, person=self.user, expanded=self.request.GET.get("all", ""))
        return {"query": query, "groups": list(groups)}


class AuditLog(ListPage):
    permission = Permission.OVERSEE
    template_name = "audits/log.html"
    title = _("Audit log")
    table_class = AuditTable
    filters_class = AuditFilters

    def head(self) -> AuditHead:
        return AuditHead.objects.get()

    def records(self) -> QuerySet[AuditEntry]:
        return AuditEntry.objects.select_related("details").order_by("-sequence")
