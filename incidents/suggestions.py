"""A first version of an incident's facts, from a notice's reading and the flows that it touches."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from core import times
from core.bulk import batches
from core.text import distinct
from incidents import headcounts
from incidents.models import ExposureCopy
from notices.exposure.result import Line
from notices.models import Reading
from register.models import FlowPeriod


def suggested_facts(copies: Sequence[ExposureCopy]) -> dict[str, Any]:
    readings = [copy.reading for copy in copies]
    starts = [reading.window_start for reading in readings if reading.window_start]
    ends = [reading.window_end for reading in readings if reading.window_end]
    is_disclosure = any(reading.crossed_tenants or reading.concerns_account for reading in readings)
    return {
        "began": min(starts, key=times.day_of, default=None),
        "ended": max(ends, key=times.day_of, default=None),
        "description": "\n\n".join(distinct([_describe(reading) for reading in readings])),
        "kinds": ["confidentiality"] if is_disclosure else [],
    }


def suggested_data(lines: Sequence[Line]) -> dict[str, list[Any]]:
    flows, numbers = [line.flow for line in lines], dict[int | None, Any]()
    for batch in batches(flow.period_id for flow in flows):
        numbers.update(FlowPeriod.objects.filter(pk__in=batch).values_list("pk", "headcounts"))
    counts = headcounts.estimate((flow.people, numbers.get(flow.period_id, ())) for flow in flows)
    return {
        "people": distinct([name for flow in flows for name in flow.people]),
        "categories": distinct([name for flow in flows for name in flow.categories]),
        "headcounts": list(map(list, counts)),
    }


def _describe(reading: Reading) -> str:
    provider = reading.provider or _("A provider")
    sentences = [_("%s has reported a security incident.") % provider]
    if systems := ", ".join([*reading.services, *reading.model_names]):
        sentences.append(_("It concerns %s.") % systems)
    if reading.window_start and reading.window_end:
        window = {"start": times.show(reading.window_start), "end": times.show(reading.window_end)}
        sentences.append(_("Data was at risk from %(start)s to %(end)s.") % window)
    if reading.crossed_tenants:
        sentences.append(_("One customer's data may have reached another customer."))
    if reading.concerns_account:
        sentences.append(_("Account details or credentials were affected."))
    return " ".join(sentences)
