"""The one list page: search, filter, sort, page and export."""

from collections.abc import Callable
from typing import Any, ClassVar

import django_filters
import django_tables2 as tables
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django_stubs_ext import StrOrPromise

from core.tabular.writer import csv_lines
from core.templatetags.display import when
from core.text import name_key
from core.views.base import Guarded

ROWS_ON_A_PAGE = 50


class Table(tables.Table):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, template_name="core/table.html", default="", **kwargs)


class WhenColumn(tables.Column):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, attrs={"td": {"class": "text-nowrap"}}, **kwargs)

    def render(self, value: Any) -> str:
        return when(value)

    def value(self, value: Any) -> str:
        return str(value.isoformat())


class Filters(django_filters.FilterSet):
    pass


class ListPage(Guarded):
    template_name = "core/list_page.html"
    title: ClassVar[StrOrPromise]
    table_class: ClassVar[Callable[..., Table]]
    filters_class: ClassVar[Callable[..., Filters] | None] = None
    search_fields: ClassVar[tuple[str, ...]] = ()
    """Columns that hold folded text, so that a search ignores case and accents on either database."""

    def records(self) -> QuerySet[Any]:
        raise NotImplementedError

    def get(self, request: HttpRequest) -> HttpResponseBase:
        records = self.records()
        for word in name_key(request.GET.get("q", "").replace("\x00", "")).split()[:10]:
            records = records.filter(
                Q.create([(f"{name}__contains", word) for name in self.search_fields], Q.OR)
            )
        filters = type(self).filters_class
        chosen = filters(request.GET, records) if filters else None
        table = type(self).table_class(chosen.qs if chosen else records)
        exporting = request.GET.get("export") == "csv"
        tables.RequestConfig(request, paginate=not exporting and {"per_page": ROWS_ON_A_PAGE}).configure(
            table
        )
        if exporting:
            return self.export(table)
        is_narrowed = any(value for name, value in request.GET.items() if name not in ("sort", "page"))
        context = {
            "view": self,
            "table": table,
            "filters": chosen and chosen.form,
            "is_narrowed": is_narrowed,
        }
        return render(request, self.template_name, context)

    def export(self, table: Table) -> StreamingHttpResponse:
        response = StreamingHttpResponse(csv_lines(table.as_values()), content_type="text/csv; charset=utf-8")
        response["Content-Disposition"] = content_disposition_header(True, f"{slugify(self.title)}.csv") or ""
        return response
