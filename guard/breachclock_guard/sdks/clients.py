"""Making the guarded copy of an SDK's client."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from breachclock_guard.setup import Setup

try:
    import httpx2
except ImportError:
    raise TypeError("The guard wraps versions of the OpenAI and Anthropic SDKs that use httpx2.") from None

from breachclock_guard.sdks import http, logs
from breachclock_guard.sdks.gate import Gate

Client = TypeVar("Client")


def wrap(setup: Setup, client: Client, provider: str, fallbacks: Sequence[Client]) -> Client:
    sdk, inner = _sdk_of(client), getattr(client, "_client", None)
    if not sdk or not isinstance(inner, httpx2.Client | httpx2.AsyncClient):
        raise TypeError("The guard wraps an OpenAI or Anthropic client whose HTTP client is from httpx2.")
    if isinstance(inner, http.Client | http.AsyncClient):
        raise TypeError("This client is wrapped already.")
    front = http.Client if isinstance(inner, httpx2.Client) else http.AsyncClient
    others: list[Any] = [getattr(one, "_client", None) for one in fallbacks]
    if not all(isinstance(one, front) and (one.gate.sdk, one.gate.setup) == (sdk, setup) for one in others):
        raise TypeError("A fallback is a client of the same kind, which this guard has wrapped.")
    logs.keep_prompts_out(sdk)
    gate = Gate(setup, client, sdk, provider, [one.gate for one in others])
    options: dict[str, Any] = {"http_client": front(gate)}
    if sdk == "openai" and setup.is_enforcing:
        options["websocket_base_url"] = _NoWebSockets(gate)
    return cast(Client, cast(Any, client).copy(**options))


def _sdk_of(client: object) -> str:
    packages = (one.__module__.partition(".")[0] for one in type(client).__mro__)
    return next((one for one in packages if one in ("openai", "anthropic")), "")


class _NoWebSockets(httpx2.URL):
    """WebSockets do not use the HTTP client, but each reads this address first, and copies inherit it."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__"):
            self._gate.cannot_inspect("a WebSocket")
        raise AttributeError(name)

    def __repr__(self) -> str:
        return "<refused by the guard>"
