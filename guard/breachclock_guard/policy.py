"""What the register allows each feature."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property, lru_cache
from typing import Any

from breachclock_guard.errors import PolicyError, PolicyViolation

FORMAT = 1
_SNAPSHOT = re.compile(r"[-@_ ](?:20\d\d-?[01]\d-?[0-3]\d|[01]\d[0-3]\d|2\d[01]\d|00\d|latest)\Z")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    letters = (
        one for one in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(one)
    )
    return " ".join(re.findall(r"[^\W_]+|[+#]", "".join(letters)))


@lru_cache(maxsize=4096)
def model_key(name: str) -> tuple[str, ...]:
    """`GLM 5.3` and `@cf/zai-org/glm-5.3` agree, as do `Claude 4.5 Sonnet` and `claude-sonnet-4-5`."""
    parts = re.findall(r"[^\W\d_]+|\d+|\+", name.casefold().rpartition("/")[2])
    return (*sorted(one for one in parts if not one.isdigit()), *(one for one in parts if one.isdigit()))


@dataclass(frozen=True)
class Route:
    provider: str
    model: str


@dataclass(frozen=True)
class Flow:
    provider: str
    models: tuple[str, ...] = ()
    """Its spellings. None at all allows any model."""
    fields: tuple[str, ...] = ()
    longest_prompt: int | None = None
    starts_on: date = date.min
    ends_on: date = date.max
    is_paused: bool = False
    fallback: Route | None = None

    def names(self, model: str) -> bool:
        """A dated snapshot counts as its model."""
        return not {model_key(model), model_key(_SNAPSHOT.sub("", model))}.isdisjoint(
            map(model_key, self.models)
        )


@dataclass(frozen=True)
class Policy:
    features: Mapping[str, tuple[Flow, ...]] = field(default_factory=dict)
    providers: Mapping[str, str] = field(default_factory=dict)
    """Each one's name, by the key of any of its names."""
    domains: Mapping[str, str] = field(default_factory=dict)
    customers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The application's IDs for each, by name."""
    canary_key: str = ""

    def provider_at(self, host: str) -> str:
        """An unknown host stands for itself."""
        labels = host.lower().split(".")
        parents = (".".join(labels[start:]) for start in range(len(labels)))
        return next((self.domains[one] for one in parents if one in self.domains), host)

    def is_same_provider(self, one: str, other: str) -> bool:
        first, second = (name_key(self.providers.get(name_key(name), name)) for name in (one, other))
        return first == second

    def running(self, feature: str) -> list[Flow]:
        """The dates are judged here, so that a flow ends on time under an old copy of the policy too."""
        today = datetime.now(UTC).date()
        flows = [
            one for one in self.features.get(name_key(feature), ()) if one.starts_on <= today <= one.ends_on
        ]
        if not flows:
            raise PolicyViolation(f"The register has no running flow for the feature {feature!r}.")
        return flows

    def flow_for(self, feature: str, route: Route) -> Flow:
        flows = [one for one in self.running(feature) if self.is_same_provider(one.provider, route.provider)]
        if not flows:
            raise PolicyViolation(f"{feature!r} has no running flow to {route.provider!r}.")
        flows = [one for one in flows if one.names(route.model)] or [one for one in flows if not one.models]
        if not flows:
            raise PolicyViolation(
                f"{feature!r} has no running flow to {route.provider!r} with {route.model!r}."
            )
        # Flows that differ only in service or region cannot be told apart here, so the strictest holds.
        return min(flows, key=lambda one: (not one.is_paused, one.longest_prompt is None, one.longest_prompt))

    @cached_property
    def customers_by_first_word(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.customers:
            found.setdefault(name_key(name).partition(" ")[0], []).append(name)
        return found


def parse(content: bytes) -> Policy:
    try:
        document = json.loads(content)
        if document["format"] != FORMAT:
            raise PolicyError("The policy has another format than this guard reads. Upgrade the guard.")
        providers = document.get("providers", [])
        return Policy(
            features={
                name_key(name): tuple(map(_flow, one["flows"]))
                for one in document["features"]
                for name in (*_names(one, "former_names"), one["name"])
            },
            providers={name_key(name): one["name"] for one in providers for name in _names(one, "aliases")},
            domains={domain.lower(): one["name"] for one in providers for domain in _names(one, "domains")},
            customers={one["name"]: _names(one, "ids") for one in document.get("customers", [])},
            canary_key=str(document.get("canary_key", "")),
        )
    except PolicyError:
        raise
    except KeyError as error:
        raise PolicyError(f"The policy lacks the key {error}.") from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise PolicyError(f"The policy cannot be read: {error}") from None


def _flow(given: dict[str, Any]) -> Flow:
    fallback, longest = given.get("fallback"), given.get("longest_prompt")
    return Flow(
        provider=given["provider"].strip(),
        models=_names(given, "models"),
        fields=_names(given, "fields"),
        longest_prompt=None if longest is None else int(longest),
        starts_on=date.fromisoformat(given.get("starts_on") or date.min.isoformat()),
        ends_on=date.fromisoformat(given.get("ends_on") or date.max.isoformat()),
        is_paused=bool(given.get("paused")),
        fallback=Route(fallback["provider"], fallback.get("model") or "") if fallback else None,
    )


def _names(given: dict[str, Any], key: str) -> tuple[str, ...]:
    names = given.get(key, [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise PolicyError(f"In the policy, {key!r} must be a list of strings.")
    return tuple(names)
