"""The checks on one request and on its reply, however they travel."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from breachclock_guard import strangers
from breachclock_guard.errors import Blocked, CannotInspect, IsolationBreach, PolicyViolation
from breachclock_guard.party import Party
from breachclock_guard.policy import Route

Redactor = Callable[[Any, str], Any]
"""Takes a value and the key that it stands under."""


class Inspection:
    """Making one checks the request. Send `prompt` by `route`, which a pause may have changed."""

    def __init__(
        self,
        party: Party,
        route: Route,
        prompt: Any,
        *,
        walk: Callable[[Any, Redactor], Any] = lambda prompt, redact: redact(prompt, ""),
        can_reach: Callable[[str], bool] = lambda provider: True,
    ) -> None:
        self.party, self.route, self._setup = party, route, party.setup
        self.is_enforcing = party.setup.is_enforcing
        self._kinds: set[str] = set()
        self._flags: set[str] = set()
        self._texts: list[str] = []
        self._replies: list[str] = []
        self._has_leaked = False
        if party.breach:
            self._stop(party.breach, "isolation")
        redacted = self._walked(prompt, walk)
        self._text = "\n".join(self._texts)
        self._tokens = self._setup.count_tokens(self._text)
        if party.has_foreign_canary(self._text, route, found_in="prompt"):
            self._stop(IsolationBreach("The prompt holds another account's canary."), "canary")
        try:
            self._follow_the_policy(can_reach)
        except PolicyViolation as violation:
            self._stop(violation, "policy")
        self.prompt: Any = redacted if self.is_enforcing else prompt
        # Counted now, since the data has gone whether or not a reply ever comes.
        self._sent = party.key(self.route, "redacted" if self.is_enforcing else "sent"), datetime.now(UTC)
        self._setup.link.tally.add(*self._sent, tokens=self._tokens, kinds=self._kinds, flags=self._flags)
        party.last_sent = self._sent
        party.report_flags()

    def watch(self, text: str) -> None:
        """For another account's canary."""
        if not self._has_leaked and self.party.has_foreign_canary(text, self.route, found_in="reply"):
            self._has_leaked = True
            self._flags.add("canary")
        if self._has_leaked and self.is_enforcing:
            self.party.breach = IsolationBreach("The reply holds another account's canary.")
            raise self.party.breach

    def note(self, text: str) -> None:
        """Keep what the model wrote, for `finish` to compare with the prompt."""
        self._replies.append(text)

    def watch_all(self) -> None:
        """A canary may span the pieces that a reply is divided into."""
        self.watch("".join(self._replies))

    def restored(self, text: str, *, in_json: bool = False) -> str:
        if not (self.is_enforcing and self._setup.restores):
            return text
        return self.party.vault.restore(text, in_json=in_json)

    def cannot_read(self, what: str) -> None:
        self._flags.add("not_inspected")
        if self.is_enforcing:
            raise CannotInspect(f"The guard cannot read {what}.") from None

    def finish(self, input_tokens: int = 0) -> None:
        party, setup, reply = self.party, self._setup, "\n".join(self._replies)
        self._replies.clear()
        self._flags.update(
            strangers.flags_for(
                reply, self._text, customer=party.customer, policy=setup.policy, detector=setup.detector
            )
        )
        party.flags.update(self._flags)
        if self._flags or input_tokens > self._tokens:
            setup.link.tally.add(*self._sent, count=0, tokens=input_tokens, flags=self._flags)
        party.report_flags()

    def _stop(self, refusal: Blocked, flag: str) -> None:
        self._flags.add(flag)
        self.party.stop(refusal, flag, self.route)

    def _walked(self, prompt: Any, walk: Callable[[Any, Redactor], Any]) -> Any:
        try:
            self.party.vault.reserve(json.dumps(prompt, default=str, skipkeys=True))
            redacted = walk(prompt, self._redacted)
            if self.party.vault.learn():
                self._texts.clear()
                redacted = walk(prompt, self._redacted)
            return redacted
        except CannotInspect as error:
            refusal = error
        except (RecursionError, TypeError, ValueError):
            refusal = CannotInspect("The prompt is not JSON of a shape that the guard knows.")
        self._stop(refusal, "not_inspected")
        return prompt

    def _follow_the_policy(self, can_reach: Callable[[str], bool]) -> None:
        if not (feature := self.party.feature):
            raise PolicyViolation("A request must be made inside `with guard.call(feature, customer=...)`.")
        policy = self._setup.require_policy()
        flow = policy.flow_for(feature, self.route)
        if flow.is_paused and (fallback := flow.fallback) and self.is_enforcing:
            if not can_reach(fallback.provider):
                raise PolicyViolation(f"The flow is paused, and no client leads to {fallback.provider!r}.")
            self.route = Route(fallback.provider, fallback.model or self.route.model)
            flow = policy.flow_for(feature, self.route)
        if flow.is_paused:
            raise PolicyViolation(f"The flow from {feature!r} to {flow.provider!r} is paused.")
        if (longest := flow.longest_prompt) is not None and self._tokens > longest:
            raise PolicyViolation(
                f"The prompt has about {self._tokens:,} tokens, and the register allows {longest:,}."
            )

    def _redacted(self, value: Any, label: str) -> Any:
        match value:
            case str():
                self._texts.append(value)
                return self.party.vault.redact(value, label=label, kinds=self._kinds)
            case dict():
                return {
                    self._redacted(str(key), ""): self._redacted(one, str(key)) for key, one in value.items()
                }
            case list() | tuple():
                return [self._redacted(one, label) for one in value]
            case None | bool() | float():
                return value
            case int():
                redacted = self._redacted(str(value), label)
                return value if redacted == str(value) else redacted
        raise CannotInspect(f"The prompt holds a {type(value).__name__}, which JSON cannot.")
