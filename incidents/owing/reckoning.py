from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _

from core.models import LegalEntity
from incidents import rules
from incidents.models import Amendment, DataSet, Duty, Incident, StandingDuty
from incidents.owing import facts as facts_from
from incidents.owing.claims import Claim, claim_of, claims_of, is_about_an_unnamed_state, limits_of
from incidents.owing.customers import CustomerClaims, customers_of, unknown_ids_in
from incidents.rules.engine import Assessment, assess
from incidents.rules.facts import Facts
from incidents.rules.rule import Rule
from notices.customers import CustomerLine
from notices.exposure.result import Line


class Debtor(NamedTuple):
    entity: LegalEntity
    data_set: DataSet | None
    """None is for the duties that need no personal data."""

    @property
    def amendment(self) -> Amendment | None:
        return self.data_set.amendment if self.data_set else None


@dataclass(frozen=True)
class Misses:
    claims: list[Claim]
    warnings: list[str]


class Reckoning:
    """One look at an incident. Make another after any change."""

    def __init__(self, incident: Incident) -> None:
        self.incident = incident
        self.data_sets = list(incident.data_sets.select_related("legal_entity", "amendment", "assessment"))
        self._claims: dict[tuple[Debtor, Amendment | None], dict[str, Claim]] = {}
        self._customers: dict[DataSet, list[CustomerLine]] = {}

    @cached_property
    def lines(self) -> list[Line]:
        return [line for copy in self.incident.current_exposures() for line in copy.exposure.touched]

    @cached_property
    def debtors(self) -> list[Debtor]:
        involved = {one.legal_entity_id for one in self.data_sets} | {
            one.flow.entity_id for one in self.lines
        }
        entities = LegalEntity.objects.filter(pk__in=involved or [self.incident.legal_entity_id])
        return [
            *(Debtor(data_set.legal_entity, data_set) for data_set in self.data_sets),
            *(Debtor(entity, None) for entity in entities),
        ]

    def customers(self, data_set: DataSet) -> list[CustomerLine]:
        if data_set not in self._customers:
            self._customers[data_set] = customers_of(data_set, list(filter(data_set.holds, self.lines)))
        return self._customers[data_set]

    def claims(self, debtor: Debtor, amendment: Amendment | None) -> dict[str, Claim]:
        """By key, counted from the amendment's times or else the incident's."""
        if (debtor, amendment) not in self._claims:
            self._claims[debtor, amendment] = {claim.key: claim for claim in self._owed(debtor, amendment)}
        return self._claims[debtor, amendment]

    def misses(self, debtor: Debtor) -> Misses:
        if debtor.data_set and not debtor.data_set.is_ours:
            return Misses([], [])
        facts, found = self._assess(debtor, debtor.amendment)
        missed = (one for one in found.near_misses if not is_about_an_unnamed_state(one, facts))
        return Misses([claim_of(one, facts, debtor.entity) for one in missed], found.doubts)

    def _owed(self, debtor: Debtor, amendment: Amendment | None) -> Iterator[Claim]:
        facts, found = self._assess(debtor, amendment)
        if (data_set := debtor.data_set) is None or data_set.is_ours:
            return claims_of([*found.owed, *found.prices], facts, debtor.entity)
        held = list(filter(data_set.holds, self.lines))
        return CustomerClaims(data_set, facts, found.owed).claims(
            self.customers(data_set), has_flows=bool(held), unknown_ids=unknown_ids_in(held)
        )

    def _assess(self, debtor: Debtor, amendment: Amendment | None) -> tuple[Facts, Assessment]:
        entity, data_set = debtor
        facts = facts_from.of_entity(self.incident, entity, amendment, self._notified(entity, amendment))
        if data_set:
            facts = facts_from.of_data_set(data_set, facts)
        of_its_role = (rule for rule in rules.all_rules() if rule.role == facts.role)
        return facts, assess(facts, [*of_its_role, *([] if data_set else self._own_rules(entity))])

    def _notified(self, entity: LegalEntity, amendment: Amendment | None) -> dict[str, datetime]:
        filed = self.incident.duties.filter(legal_entity=entity, customer=None, state=Duty.State.FILED)
        if amendment:
            filed = filed.filter(filed_at__gte=amendment.received_at.replace(second=0, microsecond=0))
        return {
            rule_id: at
            for rule_id, at in filed.order_by("-filed_at").values_list("rule_id", "filed_at")
            if at
        }

    def _own_rules(self, entity: LegalEntity) -> Iterator[Rule]:
        # One that binds the whole organisation is owed once.
        first = next(debtor.entity for debtor in self.debtors if not debtor.data_set)
        for one in StandingDuty.objects.filter(is_active=True):
            holder = self.incident.duties.filter(key=f"own_{one.pk}.other").values_list(
                "legal_entity", flat=True
            )
            if (one.legal_entity_id or holder.first() or first.pk) == entity.pk:
                yield Rule(
                    law=f"own_{one.pk}",
                    version=one.version,
                    regime=facts_from.OWN,
                    jurisdiction="",
                    recipient="other",
                    recipient_name=one.recipient_name,
                    citation=one.source,
                    checked=_("Entered by us"),
                    within=limits_of(one.amount, one.unit, one.counts_from),
                )
