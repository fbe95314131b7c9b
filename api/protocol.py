from typing import Any

from django.utils.translation import gettext as _
from rest_framework import exceptions, negotiation, pagination, parsers
from rest_framework.request import Request


class Paging(pagination.PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    page_size_query_description = "Up to 500."
    max_page_size = 500

    def get_page_size(self, request: Request) -> int:
        given = request.query_params.get("page_size", str(self.page_size))
        if not (given.isdecimal() and len(given) < 4 and 0 < int(given) <= self.max_page_size):
            raise exceptions.ValidationError({"page_size": [_("Give a number from 1 to 500.")]})
        return int(given)


class JsonParser(parsers.JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().parse(*args, **kwargs)
        except RecursionError:
            raise exceptions.ParseError(_("The JSON is nested too deeply.")) from None


class Negotiation(negotiation.DefaultContentNegotiation):
    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        """Whoever asks for a PDF still gets a refusal as JSON."""
        return renderers[0], renderers[0].media_type
