from django.urls import path

from reviews.views import lists, panels, review

app_name = "reviews"
urlpatterns = [
    path("reviews/", lists.Reviews.as_view(), name="reviews"),
    path("flows-without-approval/", lists.UncoveredFlows.as_view(), name="uncovered"),
    path("flows-without-approval/summary/", panels.TodayPanel.as_view(), name="today_panel"),
    path("compare/", lists.Compare.as_view(), name="compare"),
    path("<int:pk>/review/", review.ReviewPage.as_view(), name="review"),
    path("<int:pk>/review/history/", review.ReviewHistory.as_view(), name="review_history"),
    path("<int:pk>/review/draft/", review.Draft.as_view(), name="review_draft"),
    path("<int:pk>/review/decide/", review.Decide.as_view(), name="decide"),
    path("<int:pk>/review/assess-transfer/", review.AssessTransfer.as_view(), name="assess_transfer"),
    path("decisions/<int:pk>/", review.DecisionPage.as_view(), name="decision"),
    path("decisions/<int:pk>/document/", review.DecisionDocument.as_view(), name="decision_document"),
    path("decisions/<int:pk>/reopen/", review.Reopen.as_view(), name="reopen_decision"),
    path("flows/<int:pk>/", panels.FlowPanel.as_view(), name="flow_panel"),
    path("flows/<int:pk>/exception/", panels.GrantException.as_view(), name="grant_exception"),
    path("flows/<int:pk>/exception/end/", panels.EndException.as_view(), name="end_exception"),
    path("notices/<int:pk>/", panels.NoticePanel.as_view(), name="notice_panel"),
]
