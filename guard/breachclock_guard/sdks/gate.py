"""Deciding what becomes of one HTTP request."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import httpx2

from breachclock_guard.call import party_here
from breachclock_guard.errors import CannotInspect
from breachclock_guard.inspection import Inspection
from breachclock_guard.party import Party
from breachclock_guard.policy import Route
from breachclock_guard.sdks import prompts
from breachclock_guard.setup import Setup

_INSPECTED = re.compile(
    r"/(chat/completions|completions|embeddings|moderations"
    r"|responses(?:/input_tokens)?|messages(?:/count_tokens)?)\Z"
)
# A stored thread's messages, and a stored completion's, have a path that ends like the Messages API's.
_STORED = re.compile(r"/(?:threads|conversations|chat/completions)/")
_MODELS = re.compile(r"/models(?:/.+)?\Z")


@dataclass
class Passage:
    """What to send, through whose HTTP client, and what checks the reply."""

    http: Any
    request: httpx2.Request
    options: dict[str, Any]
    inspection: Inspection | None = None
    is_stream: bool = False


class Gate:
    def __init__(
        self, setup: Setup, client: Any, sdk: str, provider: str, fallbacks: Sequence["Gate"]
    ) -> None:
        self.setup, self.sdk, self.http = setup, sdk, client._client
        self._client, self._provider, self._fallbacks = client, provider, fallbacks
        self._base_url: httpx2.URL = client.base_url

    def admit(self, request: httpx2.Request, options: dict[str, Any]) -> Passage:
        path = request.url.path
        if request.method == "GET" and _MODELS.search(path):
            return Passage(self.http, request, options)
        endpoint = _INSPECTED.search(path) if request.method == "POST" and not _STORED.search(path) else None
        if not endpoint or (body := _body_of(request)) is None:
            self.cannot_inspect("this endpoint or this kind of body", request.url)
            return Passage(self.http, request, options)
        party, route = self._party(), Route(self._provider_at(request.url), str(body.get("model") or ""))
        walk = partial(prompts.redacted, reply_ids=party.reply_ids)

        def can_reach(provider: str) -> bool:
            gate = self._gate_to(provider, route)
            # Azure takes the model from the path, so a new one in the body would move nothing.
            return gate is not None and not (gate is self and "/deployments/" in path)

        inspection = Inspection(party, route, body, walk=walk, can_reach=can_reach)
        passage = Passage(self.http, request, options, inspection, is_stream=bool(body.get("stream")))
        if self.setup.is_enforcing:
            body, gate = inspection.prompt, self._gate_to(inspection.route.provider, route)
            if inspection.route != route:
                body["model"] = inspection.route.model
            content = json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
            if gate is self:
                passage.request = _with_content(request, content)
            else:
                assert gate
                passage = gate._taking_over(passage, endpoint[1], content)
            # A redirect could lead to a host that the policy does not allow.
            passage.options["follow_redirects"] = False
        return passage

    def cannot_inspect(self, what: str, url: httpx2.URL | None = None) -> None:
        def refuse(*_: object) -> NoReturn:
            raise CannotInspect(f"The guard cannot inspect {what}.")

        Inspection(self._party(), Route(self._provider_at(url or self._base_url), ""), None, walk=refuse)

    def _party(self) -> Party:
        return party_here(self.setup) or Party(self.setup, "", "")

    def _provider_at(self, url: httpx2.URL) -> str:
        """A copy of the client with another base URL does not inherit the name."""
        is_named = self._provider and (url.host, url.port) == (self._base_url.host, self._base_url.port)
        return self._provider if is_named else self.setup.policy.provider_at(url.host)

    def _gate_to(self, provider: str, route: Route) -> "Gate | None":
        is_same = partial(self.setup.policy.is_same_provider, provider)
        if is_same(route.provider):
            return self
        return next((one for one in self._fallbacks if is_same(one._provider_at(one._base_url))), None)

    def _taking_over(self, passage: Passage, endpoint: str, content: bytes) -> Passage:
        """Built from this client's own settings, so that nothing of the other's, such as its key, goes."""
        client, prefix = self._client, "v1/" if self.sdk == "anthropic" else ""
        headers = {**client.auth_headers, **client.default_headers}
        request = self.http.build_request(
            "POST",
            self._base_url.join(prefix + endpoint),
            content=content,
            headers={name: value for name, value in headers.items() if isinstance(value, str)},
            params={name: value for name, value in client.default_query.items() if value} or None,
            extensions={"timeout": passage.request.extensions.get("timeout", {})},
        )
        options = {"auth": client.custom_auth} if client.custom_auth else {}
        return Passage(self.http, request, options, passage.inspection, passage.is_stream)


def _body_of(request: httpx2.Request) -> dict[str, Any] | None:
    try:
        body = json.loads(request.content)
    except (httpx2.RequestNotRead, ValueError, RecursionError):
        return None
    return body if isinstance(body, dict) else None


def _with_content(request: httpx2.Request, content: bytes) -> httpx2.Request:
    headers = request.headers.copy()
    headers.pop("Content-Length", None)
    return httpx2.Request(
        "POST", request.url, headers=headers, content=content, extensions=request.extensions
    )
