from collections.abc import Mapping
from datetime import date
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission
from core.audit.log import Event, acting, snapshot
from core.errors import Refused
from core.models import User
from core.text import name_key
from register import hooks
from register.models import Attestation, Feature

ADDED = Event("feature.added", _("added the feature"))
CHANGED = Event("feature.changed", _("changed the feature"))
ATTESTED = Event("register.attested", _("attested that the register is complete since"))


def save_feature(
    feature: Feature, values: Mapping[str, Any], *, version: int | None = None, actor: Actor
) -> None:
    with acting(actor, Permission.CONTRIBUTE) as log:
        if Feature.objects.filter(key=name_key(values["name"])).exclude(pk=feature.pk).exists():
            raise Refused(_("Another feature has this name."), field="name")
        if log.save(CHANGED if feature.pk else ADDED, feature, values, version=version):
            log.announce(hooks.changed)


def record_features(details: Mapping[str, Mapping[str, Any]], *, actor: Actor) -> set[str]:
    """Add or update features, given by key. Return the keys of those that were updated."""
    with acting(actor, Permission.CONTRIBUTE) as log:
        stored = {feature.key: feature for feature in Feature.objects.select_related("legal_entity")}
        new = [Feature(**values) for key, values in details.items() if key not in stored]
        for feature in Feature.objects.bulk_create(new, batch_size=1000):
            log.record(ADDED, feature, after=snapshot(feature))
        updated = set()
        for key in details.keys() & stored.keys():
            changes = {
                name: value
                for name, value in details[key].items()
                if name != "name" and getattr(stored[key], name) != value
            }
            if changes:
                log.change(CHANGED, stored[key], changes)
                log.announce(hooks.changed)
                updated.add(key)
    return updated


def attest_complete(since: date, *, actor: User) -> None:
    if since > timezone.localdate():
        raise Refused(_("That date is in the future."), field="complete_since")
    with acting(actor, Permission.DECIDE) as log:
        log.create(ATTESTED, Attestation(complete_since=since, attested_by=actor))
