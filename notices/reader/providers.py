"""Whose systems were affected. That is not always the publisher, and seldom the model's maker."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from core.text import name_key
from notices.reader.names import is_used_as_name, pattern_for
from notices.reader.sentences import Document, Finding, Sentence
from vendors.matching.model_names import FAMILIES
from vendors.matching.providers import KnownProvider, provider_key

# Naming the wrong provider would rule out every flow, so a weak or close contest names none.
LEAST_SCORE = 3
LEAST_LEAD = 1.5

_ORIGIN = re.compile(r"^(?:from:.{0,200}?@|.{0,10}source: ?https?://)([\w.-]{1,100})", re.I | re.M)
_MAKER_BEFORE = re.compile(
    r"(?:model (?:from|by)|(?:made|built|developed|created|trained) by|[\w-]/) ?$", re.I
)
_NOT_THE_HOST_AFTER = re.compile(
    rf"(?:'s)? (?:{'|'.join(FAMILIES)})[ -]?v?\d|[ -]?v?\d|/\w|-(?:compatible|style|related)|(?: \w+)? (?:keys?|tokens?|credentials)\b",
    re.I,
)
_HOST_BEFORE = re.compile(r"\b(?:on|at|via|through|hosted by|served by) (?:the )?$", re.I)


def find_provider(
    document: Document, providers: Collection[KnownProvider], *, given: str
) -> Finding[int | None]:
    if given:
        named = (one.id for one in providers if provider_key(given) in map(provider_key, one.names))
        return Finding(next(named, None), note="Given when the notice was added.")
    owners = _owners(providers)
    pattern = pattern_for(name for name, _ in owners.values())
    scores: Counter[int] = Counter()
    grounds: dict[int, list[Sentence]] = defaultdict(list)
    last = len(document.sentences) - 1
    for index, sentence in enumerate(document.sentences):
        weights: dict[int, int] = {}
        for match in pattern.finditer(sentence.affirmed):
            name, owner = owners.get(name_key(match[0]), ("", 0))
            if owner and is_used_as_name(match, name):
                weight = _weight(match, sentence, is_prominent=sentence.is_title or index in (0, last))
                weights[owner] = max(weight, weights.get(owner, 0))
        for owner, weight in weights.items():
            scores[owner] += weight
            grounds[owner].append(sentence)
    for host in _ORIGIN.findall(document.text[:2000]):
        for provider in providers:
            if any(f".{host.lower()}".endswith(f".{domain}") for domain in provider.domains):
                scores[provider.id] += LEAST_SCORE

    (best, score), (_, runner_up) = [*scores.most_common(2), (0, 0), (0, 0)][:2]
    if score < LEAST_SCORE or score < LEAST_LEAD * runner_up:
        rivals = "; ".join(provider.name for provider in providers if scores[provider.id])
        return Finding(
            None,
            note="The text does not make the provider clear." + (f" It names: {rivals}." if rivals else ""),
        )
    telling = max(grounds[best], key=lambda sentence: sentence.states_impact, default=None)
    return Finding(best, (telling,)) if telling else Finding(best, note="From the sender's address.")


def _owners(providers: Collection[KnownProvider]) -> dict[str, tuple[str, int]]:
    """Each name that points to just one provider: its own names, and its services' distinctive ones."""
    services = [(one.name, provider.id) for provider in providers for one in provider.services]
    counts = Counter(name_key(name) for name, _ in services)
    distinctive = [
        (name, owner)
        for name, owner in services
        if counts[name_key(name)] == 1 and re.search(r"[a-z]\W*[A-Z]|\.", name)
    ]
    own = [(name, provider.id) for provider in providers for name in provider.names]
    return {name_key(name): (name, owner) for name, owner in distinctive + own}


def _weight(match: re.Match[str], sentence: Sentence, *, is_prominent: bool) -> int:
    before = match.string[max(0, match.start() - 20) : match.start()]
    if _MAKER_BEFORE.search(before):
        return 0
    if _NOT_THE_HOST_AFTER.match(match.string, match.end()):
        return int(is_prominent)
    return (
        1
        + sentence.states_impact
        + 2 * is_prominent
        + bool(sentence.states_impact and _HOST_BEFORE.search(before))
    )
