from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRefresh

from core.disk import MEGABYTE
from core.models import User

View = Callable[[HttpRequest], HttpResponse]
REQUEST_LIMIT = 64 * MEGABYTE


def limit_requests(get_response: View) -> View:
    """Refuse a huge upload unread. Django would write it all to disk before any form saw its size."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > REQUEST_LIMIT:
            return HttpResponse(
                render_to_string("413.html", {"limit": REQUEST_LIMIT // MEGABYTE}), status=413
            )
        return get_response(request)

    return middleware


def personalise(get_response: View) -> View:
    """Show a signed-in person times in their own zone, and keep their pages out of caches."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not isinstance(request.user, User):
            response = get_response(request)
            # The sign-in page must not be swapped into a part of another.
            is_sent_away = "HX-Request" in request.headers and response.status_code == 302
            return HttpResponseClientRefresh() if is_sent_away else response
        with timezone.override(request.user.zone):
            response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware
