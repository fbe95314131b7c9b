from django.urls import path, re_path
from rest_framework.routers import SimpleRouter

from api import reporting, views
from api.resources import customers, duties, features, flows, incidents, notices, reports, reviews, vendors

app_name = "api"
router = SimpleRouter(use_regex_path=False)
for name, resource in {
    "legal-entities": features.LegalEntities,
    "data-categories": features.DataCategories,
    "features": features.Features,
    "periods": flows.Periods,
    "proposals": flows.Proposals,
    "customers": customers.Customers,
    "contacts": customers.Contacts,
    "feature-uses": customers.FeatureUses,
    "notice-terms": customers.NoticeTerms,
    "providers": vendors.Providers,
    "subprocessors": vendors.Subprocessors,
    "contracts": vendors.Contracts,
    "questionnaires": vendors.Questionnaires,
    "reviews": reviews.Reviews,
    "notices": notices.Notices,
    "incidents": incidents.Incidents,
    "duties": duties.Duties,
    "reports": reports.Reports,
}.items():
    router.register(name, resource, basename=name)

urlpatterns = [
    path("", views.Reference.as_view(), name="reference"),
    path("openapi.json", views.schema, name="schema"),
    path("policy/", reporting.Policy.as_view(), name="policy"),
    path("usage/", reporting.Usage.as_view(), name="usage"),
    path("otlp/v1/traces", reporting.Spans.as_view(), name="spans"),
    *router.urls,
    re_path("", views.not_found, name="not_found"),
]
