from django.urls import path

from audits.views import log, packs, today

urlpatterns = [
    path("", today.TodayPage.as_view(), name="today"),
    path("search/", today.Search.as_view(), name="search"),
    path("audit/", log.AuditLog.as_view(), name="audit_log"),
    path("audit/<int:number>/", log.Subject.as_view(), name="audit_subject"),
    path("audit/pack/", packs.PackPage.as_view(), name="audit_pack"),
    path("audit/integrity/", log.Integrity.as_view(), name="audit_integrity"),
    path("audit/integrity/check/", log.CheckLog.as_view(), name="check_log"),
    path("audit/integrity/checkpoint/", log.DownloadCheckpoint.as_view(), name="checkpoint"),
    path("audit/erase/", log.Erase.as_view(), name="erase"),
]
