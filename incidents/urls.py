from django.urls import path

from incidents.views import decisions, pages, reports

app_name = "incidents"
urlpatterns = [
    path("", pages.Incidents.as_view(), name="incidents"),
    path("open/", pages.Open.as_view(), name="open"),
    path("notice/<int:pk>/", pages.NoticePanel.as_view(), name="notice_panel"),
    path("notice/<int:pk>/open/", pages.OpenFromNotice.as_view(), name="open_from_notice"),
    path("notice/<int:pk>/link/", pages.LinkNotice.as_view(), name="link_notice"),
    path("<int:pk>/", pages.IncidentPage.as_view(), name="incident"),
    path("<int:pk>/facts/", pages.EditFacts.as_view(), name="facts"),
    path("<int:pk>/members/", pages.EditMembers.as_view(), name="members"),
    path("<int:pk>/awareness/", decisions.ConfirmAwareness.as_view(), name="awareness"),
    path("<int:pk>/first-heard/", decisions.CorrectFirstHeard.as_view(), name="first_heard"),
    path(
        "<int:pk>/duties/<int:duty>/awareness/",
        decisions.ConfirmLaterAwareness.as_view(),
        name="later_awareness",
    ),
    path("<int:pk>/not-a-breach/", decisions.NotABreach.as_view(), name="not_a_breach"),
    path("<int:pk>/duties/add/", decisions.AddDuty.as_view(), name="add_duty"),
    path("<int:pk>/duties/<int:duty>/filing/", decisions.RecordFiling.as_view(), name="filing"),
    path("<int:pk>/duties/<int:duty>/not-notifying/", decisions.NotNotifying.as_view(), name="not_notifying"),
    path("<int:pk>/duties/<int:duty>/reopen/", decisions.Reopen.as_view(), name="reopen"),
    path("<int:pk>/entities/<int:entity>/draft/", reports.Draft.as_view(), name="draft"),
    path("<int:pk>/entities/<int:entity>/issue/", reports.Issue.as_view(), name="issue"),
    path("<int:pk>/reports/<int:number>/", reports.Issued.as_view(), name="report"),
]
