"""The customers that a notice touches, as the register knows them now."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date

from django.db.models import Q, prefetch_related_objects

from core.bulk import batches
from core.text import distinct
from notices.exposure.customers import CustomerExposure, Use
from notices.exposure.result import Exposure, Verdict
from notices.observed import NOBODY_NAMED, callers
from register.models import Customer, FeatureUse
from register.usage.observing import customers_behind

SHOWN_ON_A_CARD = 10


@dataclass(frozen=True)
class CustomerLine:
    customer: Customer
    verdict: Verdict
    features: list[str]
    reason: str
    at_risk_since: date
    is_observed: bool = False

    @property
    def contacts(self) -> str:
        """A former customer must be told too, at the last address that is known."""
        current = [str(contact) for contact in self.customer.current_contacts]
        return "; ".join(current or (contact.with_dates for contact in self.customer.contacts.all()))

    @property
    def terms(self) -> str:
        terms = self.customer.terms_since(self.at_risk_since)
        is_plain = terms == [self.customer.current_term]
        return "; ".join(
            (str(term) if is_plain else term.with_dates) + (f": “{term.wording}”" if term.wording else "")
            for term in terms
        )


@dataclass(frozen=True)
class AffectedCustomers:
    lines: list[CustomerLine]
    """Every customer, the worst first."""
    unknown_ids: list[str]
    """Calls at risk were made for these, and they match no customer."""
    has_unnamed_calls: bool

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(line.verdict for line in self.lines)
        return {verdict.value: counted[verdict] for verdict in Verdict}

    def first_touched(self) -> list[CustomerLine]:
        return with_details(
            [line for line in self.lines[:SHOWN_ON_A_CARD] if line.verdict != Verdict.RULED_OUT]
        )


def affected_customers(exposure: Exposure) -> AffectedCustomers | None:
    """None if no data that we hold for customers is at risk."""
    if not (at_risk := CustomerExposure(exposure.lines)):
        return None
    customers, uses = list(Customer.objects.all()), defaultdict(list)
    for features in (Q(feature=None), *(Q(feature__in=batch) for batch in batches(at_risk.feature_ids))):
        for customer_id, *use in FeatureUse.objects.filter(features).values_list("customer", *Use._fields):
            uses[customer_id].append(Use(*use))
    since = min(line.data_since or date.min for line in exposure.touched)
    lines = {
        one.pk: CustomerLine(one, *at_risk.of(uses[one.pk], is_use_known=one.is_use_known), since)
        for one in customers
    }
    called = callers(exposure.lines)
    has_unnamed_calls = bool(called.pop(NOBODY_NAMED, None))
    known = customers_behind(called)
    for value, pks in known.items():
        for pk in pks:
            lines[pk] = _with_calls(lines[pk], *called[value])
    # Those whose calls were seen come first among their equals.
    in_order = sorted(lines.values(), key=lambda line: (-line.verdict.strength, not line.is_observed))
    return AffectedCustomers(in_order, sorted(called.keys() - known.keys()), has_unnamed_calls)


def _with_calls(line: CustomerLine, verdict: Verdict, features: set[str]) -> CustomerLine:
    if verdict.strength < line.verdict.strength:
        return line
    reason = "Calls with its data were observed in the window."
    if verdict != Verdict.IN_SCOPE:
        reason = "Calls with its data were observed, and may have been affected."
    declared = line.features if line.verdict != Verdict.RULED_OUT else []
    return replace(
        line,
        verdict=verdict,
        features=distinct([*declared, *sorted(features)]),
        reason=reason,
        is_observed=True,
    )


def with_details(lines: list[CustomerLine]) -> list[CustomerLine]:
    for batch in batches(line.customer for line in lines):
        prefetch_related_objects(batch, "contacts", "terms")
    return lines
