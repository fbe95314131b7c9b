"""Load the register as plain data, for the reader and for exposure."""

from collections import defaultdict
from dataclasses import replace

from core.models import LegalEntity
from core.times import show_day
from notices import observed
from notices.exposure import overrides
from notices.exposure.assess import Link, Register, assess, worst_verdict
from notices.exposure.result import Exposure, FlowFacts, Verdict
from notices.models import Reading, VerdictOverride
from notices.reader import Vocabulary
from register.loading import Loaded, has_personal_data, load, not_personal
from register.models import Attestation, Flow, FlowPeriod
from vendors.directory import known_providers
from vendors.models import SubprocessorLink

_OUTLINE = {
    "provider_id": "flow__provider",
    "time_zone": "flow__feature__legal_entity__time_zone",
    **{name: f"flow__{name}" for name in ("service", "model", "region")},
    **{name: name for name in ("starts_on", "ends_on", "longest_prompt")},
}


def exposure_of(
    reading: Reading, register: Register | None = None, *, as_if_confirmed: bool = False
) -> Exposure:
    is_confirmed = reading.is_confirmed or as_if_confirmed
    register = observed.with_calls(register or load_register(), observed.observations(reading.scope))
    computed = assess(reading.scope, register, is_confirmed=is_confirmed)
    stored = VerdictOverride.objects.filter(notice=reading.notice_id).select_related(
        "period__flow", "decided_by"
    )
    return overrides.apply(computed, [_override(one, reading) for one in stored])


def worst_of(reading: Reading, register: Register) -> Verdict:
    """The strongest verdict in its exposure. An outline of the register will do."""
    if not reading.is_security:
        return Verdict.RULED_OUT
    worst = worst_verdict(reading.scope, register, is_confirmed=reading.is_confirmed)
    if reading.notice.overrides.all() or (
        worst != Verdict.IN_SCOPE and _calls_may_raise(worst, reading, register)
    ):
        return next((line.sent for line in exposure_of(reading).all_lines), Verdict.RULED_OUT)
    return worst


def _calls_may_raise(worst: Verdict, reading: Reading, register: Register) -> bool:
    """Taking them all for undeclared overstates it, and needs none of the whole register."""
    calls = replace(register, flows=[observed.as_flow(one) for one in observed.observations(reading.scope)])
    return worst_verdict(reading.scope, calls, is_confirmed=reading.is_confirmed).strength > worst.strength


def _override(stored: VerdictOverride, reading: Reading) -> overrides.Override:
    return overrides.Override(
        flow_id=stored.period.flow.merged_into_id or stored.period.flow_id,
        starts_on=stored.period.starts_on,
        ends_on=stored.period.ends_on,
        sent=Verdict(stored.sent),
        grounds=f"Set by {stored.decided_by} on {show_day(stored.decided_at.date())}: “{stored.reason}”",
        rests_on_current_facts=stored.reading_id == reading.pk and not stored.period.superseded_at,
    )


def load_register() -> Register:
    main = LegalEntity.main()
    periods = load(FlowPeriod.objects.believed().order_by("flow__feature_id", "flow_id", "starts_on"))
    harmless, former = not_personal(), defaultdict(list)
    for flow_id, successor in Flow.objects.exclude(merged_into=None).values_list("pk", "merged_into"):
        former[successor].append(flow_id)
    attestation = Attestation.current()
    return Register(
        flows=[
            _facts(one, one.flow.feature.legal_entity or main, harmless, former[one.flow.pk])
            for one in periods
        ],
        providers=known_providers(),
        links=_links(),
        complete_since=attestation.complete_since if attestation else None,
        main_entity_id=main.pk,
    )


def load_outline() -> Register:
    """Only what a verdict depends on, which loads several times faster."""
    main_zone = LegalEntity.main().time_zone
    rows = FlowPeriod.objects.believed().order_by().values_list(*_OUTLINE.values()).distinct()
    flows = (dict(zip(_OUTLINE, row, strict=True)) for row in rows)
    return Register(
        [FlowFacts("", **{**flow, "time_zone": flow["time_zone"] or main_zone}) for flow in flows],
        known_providers(),
        _links(),
    )


def _links() -> list[Link]:
    rows = SubprocessorLink.objects.values_list("provider", "subprocessor", "service", "starts_on", "ends_on")
    return [Link(*row) for row in rows]


def _facts(period: Loaded, entity: LegalEntity, harmless: frozenset[str], former: list[int]) -> FlowFacts:
    flow, facts = period.flow, period.facts
    return FlowFacts(
        feature=flow.feature.name,
        flow_id=flow.pk,
        former_flow_ids=tuple(former),
        period_id=period.id,
        feature_id=flow.feature_id,
        entity_id=entity.pk,
        time_zone=entity.time_zone,
        provider_id=flow.provider_id,
        provider=flow.provider.name if flow.provider else "",
        service=flow.service,
        model=flow.model,
        region=flow.region,
        starts_on=facts.starts_on,
        ends_on=facts.ends_on,
        role=facts.role,
        people=facts.people,
        categories=facts.categories,
        has_personal_data=has_personal_data(facts, harmless),
        longest_prompt=facts.longest_prompt,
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
