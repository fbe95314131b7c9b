from collections.abc import Iterable, Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission
from core.audit.log import Event, Log, acting
from core.errors import Refused
from core.models.base import NAME_LENGTH, Editable
from core.text import name_key
from core.times import ends_before_start
from vendors import hooks
from vendors.directory import as_known, providers_by_key
from vendors.matching.providers import provider_key
from vendors.models import ModelAlias, Provider, Service, SubprocessorLink

PROVIDER_ADDED = Event("provider.added", _("added the provider"))
PROVIDER_CHANGED = Event("provider.changed", _("changed the provider"))
SERVICE_SAVED = Event("service.saved", _("described the service"))
MODEL_ALIAS_SAVED = Event("model_alias.saved", _("described the model name"))
LINK_SAVED = Event("subprocessor.saved", _("recorded the subprocessor link"))

Values = Mapping[str, Any]


def save_provider(
    provider: Provider, values: Values, *, version: int | None = None, actor: Actor
) -> Provider:
    with acting(actor, Permission.CONTRIBUTE) as log:
        taken = providers_by_key()
        for field, names in (("name", [values["name"]]), ("aliases", values.get("aliases", []))):
            for name in names:
                if (owner := taken.get(provider_key(name))) and owner != provider:
                    message = _("“%(name)s” is already a name of %(owner)s.") % {"name": name, "owner": owner}
                    raise Refused(message, field=field)
        _save(log, PROVIDER_CHANGED if provider.pk else PROVIDER_ADDED, provider, values, version)
    return provider


def find_or_add_providers(names: Iterable[str], *, actor: Actor) -> dict[str, Provider]:
    """Each name's provider, by any of its names; one that is not known is added."""
    with acting(actor, Permission.CONTRIBUTE) as log:
        by_key = providers_by_key()
        found = {}
        for name in names:
            key = provider_key(name)
            if not key or len(name) > NAME_LENGTH:
                raise Refused(
                    _("A provider's name needs 1 to %d characters.") % NAME_LENGTH, field="provider"
                )
            if key not in by_key:
                by_key[key] = Provider(name=name)
                log.create(PROVIDER_ADDED, by_key[key])
            found[name] = by_key[key]
    return found


def find_or_add_provider(name: str, *, actor: Actor) -> Provider:
    return find_or_add_providers([name], actor=actor)[name]


def save_service(service: Service, values: Values, *, version: int | None = None, actor: Actor) -> None:
    with acting(actor, Permission.CONTRIBUTE) as log:
        known = as_known(service.provider)
        for name in (values["name"], *values.get("aliases", [])):
            if (owner := known.service(name)) and name_key(owner.name) != service.key:
                raise Refused(
                    _("“%(name)s” is already a name of %(owner)s.") % {"name": name, "owner": owner.name}
                )
        _save(log, SERVICE_SAVED, service, values, version)


def save_model_alias(alias: ModelAlias, values: Values, *, version: int | None = None, actor: Actor) -> None:
    with acting(actor, Permission.CONTRIBUTE) as log:
        if alias.provider.model_aliases.filter(key=name_key(values["alias"])).exclude(pk=alias.pk).exists():
            raise Refused(_("This name is already recorded."), field="alias")
        _save(log, MODEL_ALIAS_SAVED, alias, values, version)


def save_link(link: SubprocessorLink, values: Values, *, version: int | None = None, actor: Actor) -> None:
    """`values` names the subprocessor, which is added if it is new."""
    if ends_before_start(values.get("starts_on"), values.get("ends_on")):
        raise Refused(_("The end is before the start."), field="ends_on")
    with acting(actor, Permission.CONTRIBUTE) as log:
        subprocessor = find_or_add_provider(values["subprocessor"], actor=actor)
        if subprocessor == link.provider:
            raise Refused(_("A provider cannot be its own subprocessor."), field="subprocessor")
        _save(log, LINK_SAVED, link, {**values, "subprocessor": subprocessor}, version)


def add_missing_links(pairs: Iterable[tuple[Provider, Provider]], *, actor: Actor) -> None:
    """Link each provider to its subprocessor, start unknown, unless the two were ever linked."""
    with acting(actor, Permission.CONTRIBUTE) as log:
        linked = set(SubprocessorLink.objects.values_list("provider", "subprocessor"))
        missing = [
            pair
            for pair in dict.fromkeys(pairs)
            if (pair[0].pk, pair[1].pk) not in linked and pair[0] != pair[1]
        ]
        for provider, subprocessor in missing:
            log.create(LINK_SAVED, SubprocessorLink(provider=provider, subprocessor=subprocessor))
        if missing:
            log.announce(hooks.changed)


def _save(log: Log, event: Event, record: Editable, values: Values, version: int | None) -> None:
    if log.save(event, record, values, version=version):
        log.announce(hooks.changed)
