from django.urls import path

from register import views

app_name = "register"
urlpatterns = [
    path("", views.Flows.as_view(), name="flows"),
    path("import/", views.Import.as_view(), name="import"),
    path("attest/", views.Attest.as_view(), name="attest"),
    path("features/", views.Features.as_view(), name="features"),
    path("features/add/", views.SaveFeature.as_view(), name="add_feature"),
    path("features/<int:pk>/", views.FeaturePage.as_view(), name="feature"),
    path("features/<int:pk>/edit/", views.SaveFeature.as_view(), name="edit_feature"),
    path("features/<int:pk>/flows/add/", views.AddPeriod.as_view(), name="add_period"),
    path("periods/<int:pk>/correct/", views.CorrectPeriod.as_view(), name="correct_period"),
    path("periods/<int:pk>/withdraw/", views.WithdrawPeriod.as_view(), name="withdraw_period"),
    path("categories/", views.Categories.as_view(), name="categories"),
    path("categories/<int:pk>/", views.Classify.as_view(), name="classify"),
]
