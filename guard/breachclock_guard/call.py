"""One piece of work for one customer, which may take several requests."""

import json
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from functools import reduce
from typing import Any, Self, TypeVar

from breachclock_guard import records
from breachclock_guard.errors import CannotInspect, IsolationBreach, PolicyViolation
from breachclock_guard.exchange import Exchange
from breachclock_guard.inspection import Inspection
from breachclock_guard.party import Party
from breachclock_guard.policy import Route
from breachclock_guard.setup import Setup

Document = TypeVar("Document")
_open: ContextVar[tuple["Call", ...]] = ContextVar("breachclock_guard", default=())


def party_here(setup: Setup) -> Party | None:
    return next((one._party for one in reversed(_open.get()) if one._setup is setup), None)


def is_in_a_call() -> bool:
    return bool(_open.get())


class Call:
    """Made by `Guard.call`. Async tasks inherit the one that is open. In another thread, enter it again."""

    def __init__(self, setup: Setup, feature: str, customer: object) -> None:
        if not feature.strip() or (customer is not None and not str(customer).strip()):
            raise ValueError("A call needs its feature's name, and a customer's ID or None.")
        self._setup, self._customer = setup, customer
        self._party = Party(setup, feature, "" if customer is None else str(customer))

    def __enter__(self) -> Self:
        # Two generators that take turns in one thread would otherwise work under each other's name.
        if (other := party_here(self._setup)) and other.customer != self._party.customer:
            self._party.stop(IsolationBreach("A call for another customer is still open here."), "isolation")
        _open.set((*_open.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        calls = list(_open.get())[::-1]
        if self in calls:
            calls.remove(self)
        _open.set(tuple(calls[::-1]))
        self._party.report_flags()

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, *_: object) -> None:
        self.__exit__()

    @property
    def flags(self) -> frozenset[str]:
        """What was odd about it so far, such as `email` for an address that only the reply held."""
        return frozenset(self._party.flags)

    def minimise(self, record: object, *, model: str = "") -> Any:
        """A copy with only the declared fields: those of the flow to `model`, or those that all share."""
        if isinstance(record, str | bytes):
            raise TypeError("`minimise` takes a mapping, an object or a list of them. Text has no fields.")
        if not self._setup.is_enforcing:
            return record
        try:
            policy, feature = self._setup.require_policy(), self._party.feature
            flows = [
                one for one in policy.running(feature) if not model or one.names(model) or not one.models
            ]
            # The record may go to a paused flow's fallback instead.
            routes = [
                Route(one.fallback.provider, one.fallback.model or model)
                for one in flows
                if model and one.is_paused and one.fallback
            ]
            flows += [policy.flow_for(feature, route) for route in routes]
            declared = [one.fields for one in flows if one.fields]
            if not declared:
                raise PolicyViolation(f"The register declares no fields for {self._party.feature!r}.")
        except PolicyViolation as refusal:
            self._party.stop(refusal, "policy")
        return records.only(record, reduce(records.shared, declared[1:], list(declared[0])))

    def isolate(self, documents: Iterable[Document]) -> list[Document]:
        """Stop the call unless each document, or its `metadata`, is marked as this customer's."""
        if isinstance(documents, Mapping | str):
            raise TypeError("`isolate` takes a list of documents.")
        found, name = list(documents), self._setup.customer_field
        for document in found:
            marks = (
                records.value_of(one, name) for one in (document, records.value_of(document, "metadata"))
            )
            owners = {str(mark) for mark in marks if mark is not records.MISSING and mark is not None}
            if not self._party.customer or owners != {self._party.customer}:
                whose = "is another customer's" if owners else f"has no {name}"
                self._party.stop(IsolationBreach(f"A retrieved document {whose}."), "isolation")
                break
        return found

    def query_filter(self, where: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The filter to give the store, with this customer in place of any that `where` names."""
        if self._customer is None:
            raise IsolationBreach("A call for no customer has no filter.")
        return {**(where or {}), self._setup.customer_field: self._customer}

    def prepare(self, prompt: Any, *, provider: str, model: str) -> Exchange:
        """For a request that you send yourself. `prompt` is text, or anything that JSON can hold."""
        return Exchange(Inspection(self._party, Route(provider, model), prompt))

    def tool_arguments(self, arguments: str | Mapping[str, Any]) -> dict[str, Any]:
        """A tool call's arguments with this customer's ID in them, whichever the model gave, if any."""
        try:
            given = json.loads(arguments or "{}") if isinstance(arguments, str) else dict(arguments)
        except (ValueError, RecursionError):
            given = None
        if not isinstance(given, dict):
            raise CannotInspect("A tool call's arguments are not a JSON object.")
        return self.query_filter(self._party.own_ids(given))
