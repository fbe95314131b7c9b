"""Recording flow periods, one at a time from a form or by the thousand from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission
from core.audit.log import Event, Log, acting
from core.errors import Refused
from core.text import distinct, name_key
from core.times import ends_before_start
from register import hooks, periods
from register.actions.categories import find_or_add_categories
from register.columns import Entry
from register.models import DataCategory, Feature, Flow, FlowPeriod
from register.periods import Draft, Facts, FlowKey, Statement, Stored
from vendors.actions import find_or_add_providers

RECORDED = Event("flow_period.recorded", _("recorded the flow"))
CORRECTED = Event("flow_period.corrected", _("corrected the flow"))
WITHDRAWN = Event("flow_period.withdrawn", _("withdrew the flow"))
BATCH = 1000
FACT_NAMES = [fact.name for fact in fields(Facts)]


def add_period(feature: Feature, values: Mapping[str, Any], *, actor: Actor) -> list[str]:
    """Record a new flow, or a change to one: a later start ends its open period. Returns warnings."""
    with acting(actor, Permission.CONTRIBUTE) as log:
        batch = _one_entry(log, feature, values)
        if any(draft.stored and draft.statement for draft in batch.plan.drafts):
            raise Refused(
                _("This flow already has a period with that start. Correct that one."), field="starts_on"
            )
        if values.get("ends_on") and any(draft.stored for draft in batch.plan.drafts):
            message = _("This flow is recorded as still running then. Correct or end that period first.")
            raise Refused(message, field="ends_on")
        batch.store()
    return batch.plan.warnings


def correct_period(period: FlowPeriod, values: Mapping[str, Any], *, actor: Actor) -> list[str]:
    """Supersede a period by what was really the case, which may be another flow. Returns warnings."""
    with acting(actor, Permission.CONTRIBUTE) as log:
        _require_believed(period)
        batch = _one_entry(log, period.flow.feature, values, without=period)
        (draft,) = (draft for draft in batch.plan.drafts if draft.statement)
        if draft.stored:
            raise Refused(_("That flow already has a period with this start."), field="starts_on")
        draft.stored = Stored(period.pk, period.flow.key, period.facts)
        batch.store()
    return batch.plan.warnings


def withdraw_period(period: FlowPeriod, *, reason: str, actor: Actor) -> None:
    """For a period that never happened. One that stopped gets an end date instead."""
    with acting(actor, Permission.CONTRIBUTE) as log:
        _require_believed(period)
        period.superseded_at = timezone.now()
        period.save(update_fields=["superseded_at"])
        log.record(WITHDRAWN, period, before=asdict(period.facts), after={"reason": reason})
        log.announce(hooks.changed)


class Batch:
    """Entries on their way into the register, whose features exist. Nothing is written before `store`."""

    def __init__(self, log: Log, entries: Sequence[Entry], *, without: FlowPeriod | None = None) -> None:
        self.log = log
        self.providers = find_or_add_providers(
            dict.fromkeys(filter(None, (entry.values.get("provider") for entry in entries))), actor=log.actor
        )
        self.categories = find_or_add_categories(
            (name for entry in entries for name in entry.values.get("categories", ())), actor=log.actor
        )
        self.entries = {self._statement(entry): entry for entry in entries}
        self.features = {feature.key: feature for feature in Feature.objects.all()}
        self.flows = {flow.key: flow for flow in Flow.objects.select_related("feature", "provider")}
        believed = FlowPeriod.objects.believed().in_full().exclude(pk__in=[without.pk] if without else [])
        stored = [Stored(one.pk, one.flow.key, one.facts) for one in believed.iterator(chunk_size=BATCH)]
        self.plan = periods.plan(stored, self.entries)

    def _statement(self, entry: Entry) -> Statement:
        values = entry.values
        identity = {part: form(values[part]) for part, form in Flow.NORMAL_FORMS.items() if part in values}
        identity["feature"] = name_key(values["feature"])
        if "provider" in values:
            identity["provider"] = str(self.providers[values["provider"]].pk) if values["provider"] else ""
        facts = {name: values[name] for name in FACT_NAMES if name in values}
        if "categories" in facts:
            facts["categories"] = tuple(
                distinct([self.categories[name].name for name in facts["categories"]])
            )
        if "people" in facts:
            facts["people"] = tuple(facts["people"])
        return Statement(entry.label, identity, facts)

    def store(self) -> None:
        changes = [draft for draft in self.plan.drafts if draft.is_change]
        if not changes:
            return
        now = timezone.now()
        superseded = [draft.stored.id for draft in changes if draft.stored]
        for start in range(0, len(superseded), BATCH):
            FlowPeriod.objects.filter(pk__in=superseded[start : start + BATCH]).update(superseded_at=now)
        new_flows = {
            draft.key: self._new_flow(draft) for draft in reversed(changes) if draft.key not in self.flows
        }
        Flow.objects.bulk_create(reversed(new_flows.values()), batch_size=BATCH)
        self.flows |= new_flows

        rows = [
            FlowPeriod(
                flow=self.flows[draft.key],
                recorded_at=now,
                **{name: getattr(draft.facts, name) for name in FACT_NAMES if name != "categories"},
            )
            for draft in changes
        ]
        FlowPeriod.objects.bulk_create(rows, batch_size=BATCH)
        self._store_categories(changes, rows)
        for draft, row in zip(changes, rows, strict=True):
            before = self._describe(draft.stored.key, draft.stored.facts) if draft.stored else None
            after = self._describe(draft.key, draft.facts)
            self.log.record(CORRECTED if draft.stored else RECORDED, row, before=before, after=after)
        self.log.announce(hooks.changed)

    def _new_flow(self, draft: Draft) -> Flow:
        assert draft.statement
        values = self.entries[draft.statement].values
        return Flow(
            feature=self.features[draft.key.feature],
            provider=self.providers.get(values.get("provider", "")),
            **{part: values.get(part, "") for part in Flow.NORMAL_FORMS},
        )

    def _store_categories(self, changes: list[Draft], rows: list[FlowPeriod]) -> None:
        ids = dict(DataCategory.objects.values_list("name", "pk"))
        link = FlowPeriod.categories.through
        link.objects.bulk_create(
            (
                link(flowperiod_id=row.pk, datacategory_id=ids[name])
                for draft, row in zip(changes, rows, strict=True)
                for name in draft.facts.categories
            ),
            batch_size=BATCH,
        )

    def _describe(self, key: FlowKey, facts: Facts) -> dict[str, object]:
        flow = self.flows[key]
        return {
            "provider": flow.provider,
            **{part: getattr(flow, part) for part in Flow.NORMAL_FORMS},
            **vars(facts),
        }


def _one_entry(
    log: Log, feature: Feature, values: Mapping[str, Any], *, without: FlowPeriod | None = None
) -> Batch:
    if ends_before_start(values.get("starts_on"), values.get("ends_on")):
        raise Refused(_("The end is before the start."), field="ends_on")
    feature.refresh_from_db()
    blank = {"provider": "", "service": "", "model": "", "region": "", "starts_on": None}
    batch = Batch(
        log, [Entry(str(_("This period")), {**blank, **values, "feature": feature.name})], without=without
    )
    if batch.plan.errors:
        raise Refused(" ".join(batch.plan.errors))
    return batch


def _require_believed(period: FlowPeriod) -> None:
    if not FlowPeriod.objects.believed().filter(pk=period.pk).exists():
        raise Refused(
            _("Someone else corrected this period while you were editing. Go back to see it as it is now.")
        )
