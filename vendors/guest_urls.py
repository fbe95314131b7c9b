from django.urls import path

from vendors.views import guest

urlpatterns = [
    path("<token>/", guest.Answering.as_view(), name="answer"),
    path("<token>/draft/", guest.Autosave.as_view(), name="autosave"),
]
