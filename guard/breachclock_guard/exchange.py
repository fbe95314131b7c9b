"""One request and its reply."""

import json
import re
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from breachclock_guard import canaries, strangers
from breachclock_guard.errors import CannotInspect, IsolationBreach, PolicyViolation
from breachclock_guard.party import Party
from breachclock_guard.policy import Route

Redactor = Callable[[Any, str], Any]
"""Takes a value and the key that it stands under."""
_UNFINISHED_PLACEHOLDER = re.compile(r"\[[A-Z0-9_]{0,40}\Z")


class Exchange:
    """Made by `Call.prepare`. Send `prompt` to `provider` and `model`, which a pause may have changed."""

    def __init__(
        self,
        party: Party,
        route: Route,
        prompt: Any,
        *,
        walk: Callable[[Any, Redactor], Any] = lambda prompt, redact: redact(prompt, ""),
        can_reach: Callable[[str], bool] = lambda provider: True,
    ) -> None:
        self._party, self._setup, self._route = party, party.setup, route
        self._kinds: set[str] = set()
        self._texts: list[str] = []
        self._replies: list[str] = []
        self._has_leaked = False
        if party.breach:
            party.stop(party.breach, "isolation", route)
        try:
            self._text = json.dumps(prompt, ensure_ascii=False, default=str)
            party.vault.reserve(self._text)
            redacted = walk(prompt, self._redacted)
        except (CannotInspect, RecursionError, TypeError, ValueError) as error:
            unreadable = (
                error if isinstance(error, CannotInspect) else CannotInspect("The prompt is not JSON.")
            )
            party.stop(unreadable, "not_inspected", route)
            redacted = prompt
        self._text = "\n".join(self._texts)
        self._tokens = self._setup.count_tokens(self._text)
        try:
            self._follow_the_policy(can_reach)
        except PolicyViolation as violation:
            party.stop(violation, "policy", self._route)
        if party.has_foreign_canary(self._text, self._route, found_in="prompt"):
            party.stop(IsolationBreach("The prompt holds another account's canary."), "canary", self._route)
        self.provider, self.model = self._route.provider, self._route.model
        self.prompt: Any = redacted if self._setup.is_enforcing else prompt
        # Counted now, since the data has gone whether or not a reply ever comes.
        self._key = party.key(self._route, "redacted" if self._setup.is_enforcing else "sent")
        self._sent_at = datetime.now(UTC)
        self._setup.link.tally.add(
            self._key, self._sent_at, tokens=self._tokens, kinds=self._kinds, flags=party.flags
        )

    def check(self, reply: str, *, input_tokens: int = 0) -> str:
        """The reply with its placeholders restored. Give the provider's count of `input_tokens` if you have it."""
        try:
            return self._passed(reply)
        finally:
            self._finish(input_tokens)

    def check_stream(self, chunks: Iterable[str]) -> Iterator[str]:
        """It holds back only what could be the beginning of a canary or a placeholder."""
        channel = Channel(self)
        try:
            yield from filter(None, map(channel.feed, chunks))
            yield from filter(None, [channel.close()])
        finally:
            channel.note()
            self._finish()

    async def check_async_stream(self, chunks: AsyncIterable[str]) -> AsyncIterator[str]:
        channel = Channel(self)
        try:
            async for chunk in chunks:
                if text := channel.feed(chunk):
                    yield text
            if text := channel.close():
                yield text
        finally:
            channel.note()
            self._finish()

    def _follow_the_policy(self, can_reach: Callable[[str], bool]) -> None:
        policy, feature = self._setup.require_policy(), self._party.feature
        flow = policy.flow_for(feature, self._route)
        if flow.is_paused and flow.fallback and self._setup.is_enforcing:
            if not can_reach(flow.fallback.provider):
                raise PolicyViolation(
                    f"The flow is paused, and no client was given for {flow.fallback.provider!r}."
                )
            self._route = Route(flow.fallback.provider, flow.fallback.model or self._route.model)
            flow = policy.flow_for(feature, self._route)
        if flow.is_paused:
            raise PolicyViolation(f"The flow from {feature!r} to {flow.provider!r} is paused.")
        if flow.longest_prompt is not None and self._tokens > flow.longest_prompt:
            raise PolicyViolation(
                f"The prompt has about {self._tokens:,} tokens, and the register allows {flow.longest_prompt:,}."
            )

    def _redacted(self, value: Any, label: str) -> Any:
        match value:
            case str():
                self._texts.append(value)
                return self._party.vault.redact(value, label=label, kinds=self._kinds)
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

    def _passed(self, text: str, *, restores: bool = True) -> str:
        """A whole piece of the reply."""
        self._replies.append(text)
        self._watch(text)
        return self._restored(text) if restores else text

    def _watch(self, text: str) -> None:
        if not self._has_leaked and self._party.has_foreign_canary(text, self._route, found_in="reply"):
            self._has_leaked = True
        if self._has_leaked and self._setup.is_enforcing:
            self._party.breach = IsolationBreach("The reply holds another account's canary.")
            raise self._party.breach

    def _restored(self, text: str) -> str:
        return self._party.vault.restore(text) if self._setup.is_enforcing and self._setup.restores else text

    def _finish(self, input_tokens: int = 0) -> None:
        party, setup, reply = self._party, self._setup, "\n".join(self._replies)
        self._replies.clear()
        party.flags.update(
            strangers.flags_for(
                reply, self._text, customer=party.customer, policy=setup.policy, detector=setup.detector
            )
        )
        if party.flags or input_tokens > self._tokens:
            setup.link.tally.add(self._key, self._sent_at, count=0, tokens=input_tokens, flags=party.flags)


class Channel:
    """Text that arrives in pieces."""

    def __init__(self, exchange: Exchange, *, restores: bool = True) -> None:
        self._exchange, self._restores = exchange, restores
        self._pieces: list[str] = []
        self.held = ""

    def feed(self, piece: str) -> str:
        """What is now safe to pass on."""
        self._pieces.append(piece)
        text = self.held + piece
        self._exchange._watch(text)
        placeholder = _UNFINISHED_PLACEHOLDER.search(text[-41:])
        end = len(text) - max(canaries.unfinished(text), len(placeholder[0]) if placeholder else 0)
        self.held = text[end:]
        if not self._exchange._setup.is_enforcing:
            return piece
        return self._exchange._restored(text[:end]) if self._restores else text[:end]

    def close(self) -> str:
        """What was held back, and turned out to be ordinary text."""
        held, self.held = self.held, ""
        self.note()
        return held if self._exchange._setup.is_enforcing else ""

    def note(self) -> None:
        self._exchange._replies.append("".join(self._pieces))
        self._pieces.clear()
