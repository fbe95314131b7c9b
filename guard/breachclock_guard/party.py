"""What the requests of one call share: whom they are for, their placeholders and their flags."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from breachclock_guard import canaries
from breachclock_guard.errors import Blocked, IsolationBreach
from breachclock_guard.policy import Route
from breachclock_guard.redaction import Vault, begins_as_json
from breachclock_guard.reports import Key
from breachclock_guard.setup import Setup

NOWHERE = Route("", "")


class Party:
    def __init__(self, setup: Setup, feature: str, customer: str) -> None:
        self.setup, self.feature, self.customer = setup, feature, customer
        self.vault = Vault(setup.detector)
        self.flags: set[str] = set()
        self.last_sent: tuple[Key, datetime] | None = None
        self._unreported: set[str] = set()
        """Flags raised between requests, which go into the report of the nearest."""
        self.reply_ids: set[str] = set()
        self.breach: Blocked | None = None
        """Once set, it stops every later request too, even if the application caught it."""

    def key(self, route: Route, outcome: str) -> Key:
        return Key(self.feature, route.provider, route.model, self.customer, outcome)

    def stop(self, refusal: Blocked, flag: str, route: Route = NOWHERE) -> None:
        """Raise it or, in observe mode, only flag it."""
        self.flags.add(flag)
        if self.setup.is_enforcing:
            self.breach = refusal if isinstance(refusal, IsolationBreach) else self.breach
            self.setup.link.tally.add(self.key(route, "refused"), datetime.now(UTC), flags=[flag])
            raise refusal
        if route is NOWHERE:
            self._unreported.add(flag)

    def report_flags(self) -> None:
        if self.last_sent and (flags := self._unreported.copy()):
            self._unreported -= flags
            self.setup.link.tally.add(*self.last_sent, count=0, flags=flags)

    def has_foreign_canary(self, text: str, route: Route, *, found_in: str) -> bool:
        """If so, it is reported at once."""
        if canaries.PREFIX not in text.upper():
            return False
        policy, link = self.setup.policy, self.setup.link
        found = set(canaries.find(policy.canary_key, text))
        if not (found and (found := found - {canaries.mint(policy.canary_key, self.customer)})):
            return False
        ids = (one for name, ids in policy.customers.items() for one in (name, *ids))
        accounts = (*self.setup.test_accounts, *ids)
        owner = next((one for one in accounts if canaries.mint(policy.canary_key, one) in found), "")
        self.flags.add("canary")
        link.tally.add_leak(
            self.key(route, ""), owner=owner, found_in=found_in, was_blocked=self.setup.is_enforcing
        )
        link.wake()
        return True

    def own_ids(self, value: Any) -> Any:
        """A tool call's arguments, with this customer wherever the model named one."""
        if isinstance(value, list):
            return [self.own_ids(one) for one in value]
        if isinstance(value, str) and begins_as_json(value):
            return self._own_ids_in_json(value)
        if not isinstance(value, dict):
            return value
        field = _letters(self.setup.customer_field)
        return {
            key: self._own_id(one) if _letters(key) in (field, f"{field}s") else self.own_ids(one)
            for key, one in value.items()
        }

    def _own_ids_in_json(self, text: str) -> str:
        try:
            given = json.loads(text)
        except ValueError:
            return text
        return text if (own := self.own_ids(given)) == given else json.dumps(own)

    def _own_id(self, given: object) -> object:
        if str(given) == self.customer:
            return given
        if isinstance(given, list) and given:
            return list(
                dict.fromkeys(
                    self._own_id(str(one) if isinstance(one, list | dict) else one) for one in given
                )
            )
        self.flags.add("tool_customer")
        self._unreported.add("tool_customer")
        return (
            int(self.customer) if type(given) is int and self.customer.isdecimal() else self.customer or None
        )


def _letters(key: object) -> str:
    """`customerId` is `customer_id`."""
    return re.sub("[^a-z0-9]", "", str(key).lower())
