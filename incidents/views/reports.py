from functools import cached_property
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from core import files, pdf
from core.access import Permission
from core.errors import Refused
from core.models import LegalEntity
from core.views.base import ActionPage, show_document
from incidents import forms
from incidents.actions.issuing import issue_report
from incidents.reports import AuthorityReport
from incidents.views.base import OnIncident


class OnDraft(OnIncident):
    @cached_property
    def draft(self) -> AuthorityReport:
        return AuthorityReport.draft(self.incident, get_object_or_404(LegalEntity, pk=self.kwargs["entity"]))


class Draft(OnDraft):
    permission = Permission.READ

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return show_document(self.draft.render(), name=self.draft.reference)


class Issue(OnDraft, ActionPage[forms.IssueForm]):
    permission = Permission.DECIDE
    form_class = forms.IssueForm
    template_name = "incidents/issue.html"
    title = _("Issue the report")
    submit_label = _("Issue the report")
    done_message = _("The report is issued. It is not filed until you send it to the authority.")
    has_pdf = staticmethod(pdf.is_available)

    def get_initial(self) -> dict[str, Any]:
        return {"version": self.draft.incident.version}

    def perform(self, form: forms.IssueForm) -> None:
        issue_report(self.incident, self.draft.entity, version=form.cleaned_data["version"], actor=self.user)


class Issued(OnIncident):
    permission = Permission.READ

    def get(self, request: HttpRequest, number: int, **kwargs: Any) -> HttpResponse:
        report = get_object_or_404(self.incident.reports, number=number)
        try:
            return show_document(pdf.Document(files.read(report.file), report.media_type), name=str(report))
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect(self.incident)
