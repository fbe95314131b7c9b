"""Import a register from a file: all of it, or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from core.access import Actor, Permission, may
from core.actions.organisation import add_entity
from core.audit.log import Log, acting
from core.errors import Refused
from core.models import LegalEntity
from core.tabular.cells import DateOrder
from core.text import name_key
from register.actions.features import record_features
from register.actions.flows import Batch
from register.columns import HEADINGS, Entry, read_register
from register.models import DataCategory
from vendors.actions import add_missing_links, find_or_add_providers
from vendors.directory import known_providers

FEATURE_DETAILS = ("owner", "purpose", "legal_entity")


@dataclass
class ImportResult:
    """The counts are flow periods."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def import_register(
    content: bytes, *, date_order: DateOrder | None = None, dry_run: bool = False, actor: Actor
) -> ImportResult:
    try:
        sheet = read_register(content, date_order=date_order)
        result = ImportResult(warnings=sheet.warnings, errors=sheet.errors)
        if not result.errors:
            # A dry run takes the same road and turns back, so it reports exactly what a real one would do.
            with transaction.atomic():
                with acting(actor, Permission.CONTRIBUTE) as log:
                    _record(log, sheet.entries, result)
                transaction.set_rollback(dry_run or bool(result.errors))
    except Refused as refusal:
        return ImportResult(errors=[str(refusal)])
    return ImportResult(errors=result.errors) if result.errors else result


def _record(log: Log, entries: Sequence[Entry], result: ImportResult) -> None:
    providers_before = known_providers().keys()
    changed_features = record_features(_feature_details(entries, result, actor=log.actor), actor=log.actor)
    batch = Batch(log, entries)
    result.warnings += batch.plan.warnings
    result.errors += dict.fromkeys(batch.plan.errors)
    if result.errors:
        return
    batch.store()
    _link_subprocessors(entries, result, actor=log.actor)

    for draft in batch.plan.drafts:
        if not draft.stored:
            result.created += 1
            if not draft.key.provider:
                result.warnings.append(_("%s has no provider, so every notice possibly affects it.") % draft)
        elif draft.is_change or draft.key.feature in changed_features:
            result.updated += 1
        else:
            result.unchanged += 1
    result.warnings += _notes_on_new_providers(set(providers_before))
    if unclassified := _unclassified(batch):
        result.warnings.append(
            _("These count as personal data until someone classifies them: %s.") % unclassified
        )


def _feature_details(
    entries: Sequence[Entry], result: ImportResult, *, actor: Actor
) -> dict[str, dict[str, Any]]:
    """A feature's rows share its owner, purpose and legal entity. The first row that gives one decides."""
    details: dict[str, dict[str, Any]] = {}
    for entry in entries:
        feature = details.setdefault(name_key(entry.values["feature"]), {"name": entry.values["feature"]})
        for key in FEATURE_DETAILS:
            if (value := entry.values.get(key)) and name_key(feature.setdefault(key, value)) != name_key(
                value
            ):
                result.warnings.append(
                    _("%(row)s, %(column)s: an earlier row of this feature says “%(kept)s”, which was kept.")
                    % {"row": entry.label, "column": HEADINGS[key], "kept": feature[key]}
                )
    entities = {name_key(entity.name): entity for entity in LegalEntity.objects.all()}
    for feature in details.values():
        if name := feature.get("legal_entity"):
            if name_key(name) not in entities:
                entities[name_key(name)] = _add_entity(name, result, actor=actor)
            feature["legal_entity"] = entities[name_key(name)]
    return details


def _add_entity(name: str, result: ImportResult, *, actor: Actor) -> LegalEntity:
    if not may(actor, Permission.ORGANISE):
        raise Refused(
            _("The legal entity “%s” is not known. Ask a privacy lead to add it in Settings.") % name
        )
    result.warnings.append(_("The legal entity “%s” was added. Give its authority in Settings.") % name)
    return add_entity({"name": name, "time_zone": LegalEntity.main().time_zone}, actor=actor)


def _link_subprocessors(entries: Sequence[Entry], result: ImportResult, *, actor: Actor) -> None:
    pairs: dict[tuple[str, str], None] = {}
    for entry in entries:
        provider, subprocessors = entry.values.get("provider"), entry.values.get("subprocessors", ())
        if provider:
            pairs |= dict.fromkeys((provider, name) for name in subprocessors)
        elif subprocessors:
            result.warnings.append(_("%s has subprocessors but no provider to link them to.") % entry.label)
    found = find_or_add_providers([name for pair in pairs for name in pair], actor=actor)
    add_missing_links(
        [(found[provider], found[subprocessor]) for provider, subprocessor in pairs], actor=actor
    )


def _notes_on_new_providers(before: set[int]) -> list[str]:
    providers = known_providers()
    notes = []
    for new in (provider for pk, provider in providers.items() if pk not in before):
        similar = next((providers[pk].name for pk in sorted(before) if new.resembles(providers[pk])), None)
        note = _("“%s” is a new provider.") % new.name
        notes.append(f"{note} {_('Is it %s, spelled another way?') % similar}" if similar else note)
    return notes


def _unclassified(batch: Batch) -> str:
    categories: set[DataCategory] = set(batch.categories.values())
    return "; ".join(sorted(category.name for category in categories if not category.is_classified))
