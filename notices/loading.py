"""Load the register as plain data, for the reader and for exposure."""

from collections import defaultdict

from core.models import LegalEntity
from core.times import show_day
from notices.exposure import overrides
from notices.exposure.assess import Link, Register, assess
from notices.exposure.result import Exposure, FlowFacts, Verdict
from notices.models import Reading, VerdictOverride
from notices.reader import Vocabulary
from register.models import Attestation, Flow, FlowPeriod
from vendors.directory import known_providers
from vendors.models import SubprocessorLink


def exposure_of(reading: Reading, register: Register | None = None) -> Exposure:
    computed = assess(reading.scope, register or load_register(), is_confirmed=reading.is_confirmed)
    stored = VerdictOverride.objects.filter(notice=reading.notice_id).select_related("period", "decided_by")
    return overrides.apply(computed, [_override(one, reading) for one in stored])


def _override(stored: VerdictOverride, reading: Reading) -> overrides.Override:
    return overrides.Override(
        flow_id=stored.period.flow_id,
        starts_on=stored.period.starts_on,
        sent=Verdict(stored.sent),
        grounds=f"Set by {stored.decided_by} on {show_day(stored.decided_at.date())}: “{stored.reason}”",
        rests_on_current_facts=stored.reading_id == reading.pk and not stored.period.superseded_at,
    )


def load_register() -> Register:
    entities = LegalEntity.objects.in_bulk()
    main = entities[min(entities)]
    periods = FlowPeriod.objects.believed().in_full().order_by("flow__feature_id", "flow_id", "starts_on")
    links = SubprocessorLink.objects.values_list(
        "provider", "subprocessor", "service", "starts_on", "ends_on"
    )
    attestation = Attestation.current()
    return Register(
        flows=[
            _facts(period, entities.get(period.flow.feature.legal_entity_id or 0, main))
            for period in periods.iterator(chunk_size=2000)
        ],
        providers=known_providers(),
        links=[Link(*link) for link in links],
        complete_since=attestation.complete_since if attestation else None,
        main_entity_id=main.pk,
    )


def _facts(period: FlowPeriod, entity: LegalEntity) -> FlowFacts:
    flow, categories = period.flow, period.categories.all()
    return FlowFacts(
        feature=flow.feature.name,
        flow_id=flow.pk,
        period_id=period.pk,
        feature_id=flow.feature_id,
        entity_id=entity.pk,
        time_zone=entity.time_zone,
        provider_id=flow.provider_id,
        provider=flow.provider.name if flow.provider else "",
        service=flow.service,
        model=flow.model,
        region=flow.region,
        has_personal_data=not categories or any(category.is_personal for category in categories),
        **vars(period.facts),
    )


def load_vocabulary() -> Vocabulary:
    services, models = defaultdict(set), set()
    for provider_id, service, model in Flow.objects.values_list("provider", "service", "model").distinct():
        if service:
            services[provider_id or 0].add(service)
        if model:
            models.add(model)
    return Vocabulary(
        known_providers(), {key: sorted(names) for key, names in services.items()}, sorted(models)
    )
