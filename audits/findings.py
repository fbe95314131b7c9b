"""What should be mended before the next notice arrives, the worst first."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _

from core.models import Assignment, LegalEntity
from core.reminders.recipients import named_people
from register.models import Attestation, DataCategory, FlowPeriod
from vendors.models import Provider

NAMES_SHOWN = 6


@dataclass(frozen=True)
class Finding:
    text: str
    action: str
    url: str
    is_warning: bool = False


def findings() -> list[Finding]:
    return [*_readiness(), *_register()]


def _readiness() -> Iterator[Finding]:
    for entity in LegalEntity.objects.all():
        if not entity.is_set_up:
            text = _("%s needs its name, its authority and its DPO, which every report carries.") % entity
            yield Finding(text, _("Describe it"), reverse("edit_entity", args=[entity.pk]), is_warning=True)
    assignments = Assignment.objects.select_related("holder", "deputy")
    if lacking := [str(assignment).lower() for assignment in assignments if len(assignment.people) < 2]:
        text = _("Name a person and a deputy for who %s.") % ", who ".join(lacking)
        yield Finding(text, _("Name them"), reverse("responsibilities"), is_warning=True)
    people = named_people()
    unreached = [person.name for person in people if not person.alert_confirmed_at]
    if unreached or not people:
        text = _("A test alert has not yet reached %s, so a reminder might not either.") % (
            _listed(unreached) or _("anyone")
        )
        yield Finding(text, _("Send a test alert"), reverse("settings") + "#alerts", is_warning=True)


def _register() -> Iterator[Finding]:
    periods = FlowPeriod.objects.believed()
    if not periods.exists():
        text = _("The register is empty, so no notice can be checked against it.")
        yield Finding(text, _("Fill the register"), reverse("register:flows"), is_warning=True)
        return
    unlisted = Provider.objects.filter(pk__in=periods.values("flow__provider"), subprocessor_links=None)
    if names := list(unlisted.values_list("name", flat=True)):
        text = _("Subprocessors not recorded for %s. A breach at one of them would be missed.") % _listed(
            names
        )
        yield Finding(text, _("Record them"), reverse("vendors:providers") + "?use=used")
    if names := list(DataCategory.objects.filter(is_classified=False).values_list("name", flat=True)):
        text = _("Not yet classified, and so counted as personal data: %s.") % _listed(names)
        yield Finding(text, _("Classify"), reverse("register:categories"))
    if not Attestation.current():
        yield Finding(
            _("Nobody has attested that the register is complete."),
            _("See the register"),
            reverse("register:flows"),
        )


def _listed(names: list[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (_(" and %d more") % more if more > 0 else "")
