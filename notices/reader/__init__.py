"""Propose a notice's scope, each part with the sentence that it came from.

A name or a date in the scope can rule flows out, so the reader narrows only on a sentence that says what
was affected. It knows English wording, and no particular incident.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from core.text import fold
from notices.reader import condition, nature, window
from notices.reader.models import find_models
from notices.reader.providers import find_providers
from notices.reader.sentences import Finding, split
from notices.reader.services import find_services
from notices.scope import Direction, Scope
from vendors.matching.providers import KnownProvider


@dataclass(frozen=True)
class Vocabulary:
    providers: Mapping[int, KnownProvider]
    services_in_use: Mapping[int, Collection[str]]
    models_in_use: Collection[str]


@dataclass(frozen=True)
class Proposal:
    title: str
    scope: Scope
    evidence: dict[str, list[str]]
    """Sentences of the notice, under the name of the part of the scope that they support."""
    notes: dict[str, str]
    """What a person should check, under the same names."""


def read(text: str, vocabulary: Vocabulary, *, received_on: date, provider: str = "") -> Proposal:
    """`provider` is a name that whoever added the notice gave, and is taken on trust."""
    document = split(text)
    # A thread of quoted mail repeats itself, which adds cost and no evidence.
    document = replace(document, sentences=list(dict.fromkeys(document.sentences)))
    owner, others = find_providers(document, vocabulary.providers.values(), given=provider)
    services = find_services(
        document,
        vocabulary.providers.get(owner.value or 0),
        vocabulary.services_in_use.get(owner.value or 0, ()),
    )
    models = find_models(document, vocabulary.models_in_use)
    start, end = window.find(document, received_on=received_on)
    crossed = nature.crossed_tenants(document)
    prompts = condition.find(document, crossed_tenants=crossed.value)
    threshold, direction = prompts.value or (None, Direction.UNCLEAR)
    security = nature.is_security(document)
    account = nature.concerns_account(document)
    # A notice that names models or prompts, or in which data crossed, is about content whatever it denies.
    denial = "" if crossed.value or models.value or threshold else nature.content_denial(document)

    findings: dict[str, Finding[Any]] = {
        "is_security": security,
        "provider": owner,
        "other_providers": others,
        "services": services,
        "model_names": models,
        "window_start": start,
        "window_end": end,
        "prompts_longer_than": prompts,
        "crossed_tenants": crossed,
        "concerns_account": account,
    }
    scope = Scope(
        is_security=security.value,
        provider_id=owner.value,
        other_providers=others.value,
        services=services.value,
        model_names=models.value,
        window_start=start.value,
        window_end=end.value,
        prompts_longer_than=threshold,
        condition_direction=direction,
        crossed_tenants=crossed.value,
        concerns_account=account.value,
        content_denial=denial,
    )
    return Proposal(
        title=document.title,
        scope=scope,
        evidence={name: found.quotes for name, found in findings.items() if found.quotes},
        notes={name: found.note for name, found in findings.items() if found.note},
    )


def is_quotation(words: str, text: str) -> bool:
    """Whether a notice holds these words, whatever its markup, case and punctuation."""
    plain = " ".join(sentence.written for sentence in split(text).sentences)
    return bool(fold(words)) and any(f" {fold(words)} " in f" {fold(version)} " for version in (plain, text))
