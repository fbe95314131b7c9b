from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from core.models import User

View = Callable[[HttpRequest], HttpResponse]


def personalise(get_response: View) -> View:
    """Show a signed-in person times in their own zone, and keep their pages out of caches."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not isinstance(request.user, User):
            return get_response(request)
        with timezone.override(request.user.zone):
            response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware
