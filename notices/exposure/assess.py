from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property, partial

from core.times import day_of, show_day
from notices.exposure.checks import Check, check_dates, check_name, check_prompt_length
from notices.exposure.result import Exposure, FlowFacts, Line, Verdict
from notices.scope import Direction, Scope
from vendors.matching.components import is_same_component
from vendors.matching.model_names import compare_models
from vendors.matching.providers import KnownProvider, namesakes_among, provider_key
from vendors.matching.regions import compare_regions


@dataclass(frozen=True)
class Link:
    provider_id: int
    subprocessor_id: int
    service: str = ""
    starts_on: date | None = None
    ends_on: date | None = None


@dataclass(frozen=True)
class Register:
    flows: Sequence[FlowFacts]
    providers: Mapping[int, KnownProvider]
    links: Sequence[Link] = ()
    complete_since: date | None = None
    main_entity_id: int | None = None

    @cached_property
    def by_service(self) -> dict[tuple[int | None, str], list[FlowFacts]]:
        grouped = defaultdict(list)
        for flow in self.flows:
            grouped[flow.provider_id, flow.service].append(flow)
        return grouped

    @cached_property
    def links_to(self) -> dict[int, list[Link]]:
        grouped = defaultdict(list)
        for link in self.links:
            grouped[link.subprocessor_id].append(link)
        return dict(grouped)

    @cached_property
    def with_links(self) -> set[int]:
        return {link.provider_id for link in self.links}

    @cached_property
    def namesakes_of(self) -> Callable[[KnownProvider], frozenset[int]]:
        return namesakes_among(frozenset(self.providers.values()))

    def uses_any(self, provider_ids: Container[int | None]) -> bool:
        return any(provider_id in provider_ids for provider_id, _service in self.by_service)


def assess(scope: Scope, register: Register, *, is_confirmed: bool) -> Exposure:
    assessor = _Assessor(scope, register, is_confirmed)
    caveats = (*_caveats(scope, register), *assessor.caveat_about_storage())
    return Exposure(tuple(map(assessor.line, register.flows)), assessor.account_line(), caveats)


def assess_reached(
    scope: Scope, register: Register, *, is_confirmed: bool, also: Container[int | None]
) -> Exposure:
    """Only the flows that the notice may reach, and those with these IDs. No touched line is left out."""
    assessor = _Assessor(scope, register, is_confirmed)
    reached = set(map(id, assessor.flows_reached()))
    flows = (flow for flow in register.flows if id(flow) in reached or flow.flow_id in also)
    return Exposure(tuple(map(assessor.line, flows)), assessor.account_line())


def worst_verdict(scope: Scope, register: Register, *, is_confirmed: bool) -> Verdict:
    """Quicker than a whole exposure, since only the flows of its own provider can be in scope."""
    if not register.flows:
        return Verdict.POSSIBLE
    assessor = _Assessor(scope, register, is_confirmed)
    if any(
        assessor.line(flow).sent == Verdict.IN_SCOPE for flow in assessor.flows_reached(only_its_own=True)
    ):
        return Verdict.IN_SCOPE
    is_touched = any(assessor.line(flow).sent != Verdict.RULED_OUT for flow in assessor.flows_reached())
    return Verdict.POSSIBLE if is_touched or assessor.account_line() else Verdict.RULED_OUT


def concerns_us(scope: Scope, register: Register, *, called: Iterable[int]) -> bool:
    """Whether it is about a provider that we ever used, a subprocessor of one, or their software."""
    assessor = _Assessor(scope, register, is_confirmed=False)
    related = {*assessor.namesakes, *assessor.involved, *assessor.excluded_chains, *assessor.running}
    return register.uses_any(related) or not related.isdisjoint(called)


def running_the_software(scope: Scope, register: Register) -> dict[int | None, str]:
    """Why each other provider may be affected through the software that the notice names."""
    own = register.providers.get(scope.provider_id or 0)
    namesakes = register.namesakes_of(own) if own else frozenset()
    direct = {
        provider.id: f"{provider.name} runs {name}, which the notice names."
        for provider in register.providers.values()
        for name in provider.components
        if any(is_same_component(name, named) for named in scope.components)
    }
    reached = {
        user: f"It may pass through a subprocessor: {direct[path[-1]]}"
        for user, path in _chains(register, direct).items()
    }
    return {pk: reason for pk, reason in (reached | direct).items() if pk not in namesakes}


class _Assessor:
    def __init__(self, scope: Scope, register: Register, is_confirmed: bool) -> None:
        self.scope, self.register, self.is_confirmed = scope, register, is_confirmed
        self.window = [day_of(bound) if bound else None for bound in (scope.window_start, scope.window_end)]
        self.provider = register.providers.get(scope.provider_id or 0)
        # Providers that are, or may be, the one that the notice is about.
        self.namesakes = register.namesakes_of(self.provider) if self.provider else frozenset()
        involved = set(map(provider_key, scope.other_providers))
        self.involved = {
            one.id
            for one in register.providers.values()
            if involved and involved & set(map(provider_key, one.names))
        }
        ends = self.namesakes | self.involved
        start, end, is_stored = scope.window_start, scope.window_end, scope.concerns_stored_data
        self.dates = cache(partial(check_dates, start=start, end=end, is_stored=is_stored))
        self.chains = _chains(register, ends, self._may_carry_data)
        self.routes: dict[tuple[object, ...], list[Check]] = {}
        self.excluded_chains = _chains(register, ends)
        self.running = running_the_software(scope, register)

    def flows_reached(self, *, only_its_own: bool = False) -> Iterator[FlowFacts]:
        """Models and regions matter only at the notice's own provider. Elsewhere one flow speaks for all."""
        for (provider_id, _service), flows in self.register.by_service.items():
            if provider_id in self.namesakes or (not only_its_own and self._may_reach(flows[0])):
                yield from filter(self._may_reach, flows)

    def _may_reach(self, flow: FlowFacts) -> bool:
        is_excluded = any(check.verdict == Verdict.RULED_OUT for check in self._remembered_route(flow))
        return flow.provider_id in self.running or not is_excluded

    def line(self, flow: FlowFacts) -> Line:
        scope = self.scope
        checks = [
            *self._remembered_route(flow),
            self.dates(flow.starts_on, flow.ends_on, time_zone=flow.time_zone),
            *self._nature(),
            *self._condition(flow, Direction.SENT, action="were exposed"),
        ]
        (sent, reasons), (start, end) = _weakest(checks), self.window
        # Another provider's window and denials say nothing about this one's copy of the software.
        is_cleared = self.is_confirmed and not scope.is_security
        if (runs := self.running.get(flow.provider_id)) and sent != Verdict.IN_SCOPE and not is_cleared:
            is_new = sent == Verdict.RULED_OUT or not self.provider
            sent, reasons = Verdict.POSSIBLE, [runs] if is_new else [*reasons, runs]
            start = end = None
        if sent == Verdict.IN_SCOPE:
            reasons.insert(0, f"The notice names {self._what_is_named()}.")
        received = Verdict.RULED_OUT
        if sent != Verdict.RULED_OUT:
            received, about_received = _weakest(self._receiving(flow))
            received = min(sent, received, key=lambda verdict: verdict.strength)
            reasons += about_received
            if scope.prompts_longer_than is not None and scope.condition_direction == Direction.UNCLEAR:
                reasons.append(
                    "It is unclear which side the prompt-length condition describes, so it clears nothing."
                )
            if flow.is_undeclared:
                reasons.append("Calls were observed, and the register declares no flow for them.")
            if not flow.has_personal_data:
                reasons.append("It carries no personal data, so it raises no duty.")
        return Line(flow, sent, received, tuple(reasons), start, end, scope.concerns_stored_data)

    def account_line(self) -> Line | None:
        is_ours = self.register.uses_any(self.namesakes)
        if not (self.scope.is_security and self.scope.concerns_account and self.provider and is_ours):
            return None
        account = FlowFacts(
            feature="Our own account",
            entity_id=self.register.main_entity_id,
            provider_id=self.provider.id,
            provider=self.provider.name,
            role="controller",
            people=("Our staff",),
            categories=("Account details or credentials",),
        )
        reason = "The notice concerns account details or credentials, and we have an account there."
        start, end = self.window
        return Line(account, Verdict.POSSIBLE, Verdict.RULED_OUT, (reason,), start, end)

    def caveat_about_storage(self) -> Iterator[str]:
        """The reader may have missed that stored data was reached, and a person should be asked."""
        opened = self.window[0]
        # Data that crossed between customers was in use at the time.
        if not opened or self.scope.concerns_stored_data or self.scope.crossed_tenants or self._nature():
            return
        if any(flow.ends_on and flow.ends_on < opened for flow in self.flows_reached(only_its_own=True)):
            yield (
                "A flow that ended before the window is ruled out only if nothing that the provider "
                "had stored was reached."
            )

    def _what_is_named(self) -> str:
        scope = self.scope
        lists = {"service": scope.services, "model": scope.model_names, "region": scope.regions}
        *others, last = ["provider", *(kind for kind, names in lists.items() if names)]
        return f"its {', '.join(others)} and {last}" if others else f"its {last}"

    def _remembered_route(self, flow: FlowFacts) -> list[Check]:
        """Thousands of flows share a few routes, and comparing names is slow."""
        route = (flow.provider_id, flow.service, flow.model, flow.region, flow.is_undeclared)
        if route not in self.routes:
            self.routes[route] = self._route(flow)
        return self.routes[route]

    def _route(self, flow: FlowFacts) -> list[Check]:
        """Whether the flow's data reached the affected system, directly or through a subprocessor."""
        if self.provider is None and not (self.scope.is_about_software and self.scope.components):
            return [Check(Verdict.POSSIBLE, "It is not known which provider the notice is about.")]
        if flow.provider_id is None:
            return [Check(Verdict.POSSIBLE, "Its provider is not recorded.")]
        if self.provider is None:
            return [self._software(self.register.providers[flow.provider_id])]
        direct = self._direct(flow, self.provider) if flow.provider_id in self.namesakes else []
        if direct and _weakest(direct)[0] != Verdict.RULED_OUT:
            return direct
        if steps := self.chains.get(flow.provider_id):
            path = " → ".join(self.register.providers[step].name for step in steps)
            return [Check(Verdict.POSSIBLE, f"It may pass through subprocessors: {path}.")]
        if direct:
            return direct
        if flow.provider_id in self.involved:
            return [Check(Verdict.POSSIBLE, f"The notice says that {flow.provider} was involved too.")]
        if self._names_their_product(flow, self.provider):
            return [
                Check(Verdict.POSSIBLE, f"Its service, {flow.service}, is one of {self.provider.name}'s.")
            ]
        reason = f"Another provider: {flow.provider}"
        if flow.provider_id in self.excluded_chains:
            reason += f", whose link to {self.provider.name} is for another service or other dates"
        elif flow.provider_id not in self.register.with_links:
            reason += " (subprocessors not recorded)"
        return [Check(Verdict.RULED_OUT, f"{reason}.")]

    def _software(self, own: KnownProvider) -> Check:
        if own.id in self.involved or own.id in self.chains:
            return Check(Verdict.POSSIBLE, f"The notice involves {own.name}, or a subprocessor of it.")
        if not own.components:
            return Check(Verdict.POSSIBLE, f"It is not recorded which software {own.name} runs.")
        return Check(Verdict.RULED_OUT, f"Other software: {own.name} runs {', '.join(own.components)}.")

    def _names_their_product(self, flow: FlowFacts, provider: KnownProvider) -> bool:
        """The provider may be a nickname, or the model's maker. One word, such as API, shows nothing."""
        service = provider.service(flow.service) if len(flow.service.split()) > 1 else None
        if service is None or self.register.providers[flow.provider_id or 0].service(flow.service):
            return False
        check = check_name("service", flow.service, self.scope.services, provider.compare_services)
        return check is None or check.verdict != Verdict.RULED_OUT

    def _direct(self, flow: FlowFacts, provider: KnownProvider) -> list[Check]:
        own = self.register.providers[flow.provider_id or 0]
        checks = [
            Check(Verdict.IN_SCOPE, "")
            if own.id == provider.id
            else Check(
                Verdict.POSSIBLE, f"Its provider, {own.name}, may be {provider.name} under another name."
            ),
            # Calls do not say which service they used. A model that the notice names stands in for that.
            None
            if flow.is_undeclared and self.scope.model_names
            else check_name("service", flow.service, self.scope.services, provider.compare_services),
            check_name("model", own.model_behind(flow.model), self.scope.model_names, compare_models),
            check_name("region", flow.region, self.scope.regions, compare_regions),
        ]
        return [check for check in checks if check]

    def _nature(self) -> list[Check]:
        """Only what a person has confirmed may clear every flow at once."""
        if not self.scope.is_security:
            reason = "The notice reports no security incident"
        elif self.scope.content_denial:
            reason = f"The notice denies that content was affected: “{self.scope.content_denial}”"
        else:
            return []
        if self.is_confirmed:
            return [Check(Verdict.RULED_OUT, f"{reason}.")]
        return [Check(Verdict.POSSIBLE, f"{reason}, but nobody has confirmed that reading.")]

    def _receiving(self, flow: FlowFacts) -> list[Check]:
        if not self.scope.crossed_tenants:
            return [Check(Verdict.RULED_OUT, "The notice does not say that data crossed between customers.")]
        return self._condition(flow, Direction.RECEIVED, action="received others' data")

    def _condition(self, flow: FlowFacts, direction: Direction, *, action: str) -> list[Check]:
        threshold = self.scope.prompts_longer_than
        if threshold is None or self.scope.condition_direction != direction:
            return []
        if flow.provider_id in self.chains:
            return [
                Check(Verdict.POSSIBLE, "The length of the prompts that its provider passes on is not known.")
            ]
        if flow.observed_prompt and flow.observed_prompt > threshold:
            return [Check(Verdict.IN_SCOPE, f"A prompt of {flow.observed_prompt:,} tokens was observed.")]
        # Short calls clear nothing, since others may have gone unreported.
        longest = None if flow.longest_prompt is None else max(flow.longest_prompt, flow.observed_prompt or 0)
        return [check_prompt_length(longest, threshold, action=action)]

    def _may_carry_data(self, link: Link) -> bool:
        scope = self.scope
        checks = [self.dates(link.starts_on, link.ends_on, time_zone="UTC")]
        if self.provider and link.subprocessor_id in self.namesakes:
            checks += filter(
                None, [check_name("service", link.service, scope.services, self.provider.compare_services)]
            )
        return _weakest(checks)[0] != Verdict.RULED_OUT


def _chains(
    register: Register, ends: Iterable[int], is_open: Callable[[Link], bool] = lambda link: True
) -> dict[int, tuple[int, ...]]:
    """For each provider that reaches one of the ends, its shortest way there. Cycles are harmless."""
    chains: dict[int, tuple[int, ...]] = {}
    waiting: deque[tuple[int, ...]] = deque((end,) for end in sorted(ends))
    while waiting:
        steps = waiting.popleft()
        for link in register.links_to.get(steps[0], ()):
            if (user := link.provider_id) not in chains and user not in steps and is_open(link):
                chains[user] = (user, *steps)
                waiting.append(chains[user])
    return chains


def _weakest(checks: Sequence[Check]) -> tuple[Verdict, list[str]]:
    """Every check must hold, so the weakest decides, and its reasons are the ones that matter."""
    verdict = min(
        (check.verdict for check in checks), key=lambda verdict: verdict.strength, default=Verdict.IN_SCOPE
    )
    return verdict, [check.reason for check in checks if check.verdict == verdict and check.reason]


def _caveats(scope: Scope, register: Register) -> tuple[str, ...]:
    since = register.complete_since
    if all(flow.is_undeclared for flow in register.flows):
        return ("The register is empty, so nothing can be ruled out.",)
    if since is None:
        return ("Nobody has attested that the register is complete, so flows may be missing.",)
    if scope.data_since is None or day_of(scope.data_since) < since:
        return (f"The register is attested only from {show_day(since)}, so earlier flows may be missing.",)
    return ()
