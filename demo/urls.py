from django.urls import path

from demo import links

urlpatterns = [path("<token>/", links.sign_in, name="demo_sign_in")]
