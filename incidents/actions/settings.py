"""What every incident starts from: the letter templates and the organisation's own duties."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission
from core.audit.log import Event, acting
from core.errors import Refused
from incidents.actions.exposure import follow_grounds
from incidents.letters.kinds import Kind
from incidents.letters.wording import Wording
from incidents.models import LetterTemplate, StandingDuty
from register.models import NoticeTerm

TEMPLATE_SAVED = Event("letter_template.saved", _("changed the letter template"))
STANDING_SAVED = Event("standing_duty.saved", _("set the duty to tell"))


def save_template(kind: Kind, wording: Wording, *, version: int | None = None, actor: Actor) -> None:
    kind.check(wording)
    with acting(actor, Permission.DECIDE) as log:
        template = LetterTemplate.objects.filter(key=kind.key).first() or LetterTemplate(key=kind.key)
        log.save(TEMPLATE_SAVED, template, wording._asdict(), version=version)


def save_standing_duty(
    duty: StandingDuty, values: Mapping[str, Any], *, version: int | None = None, actor: Actor
) -> None:
    if bool(values.get("amount")) == (values.get("unit") == NoticeTerm.Unit.UNDUE_DELAY):
        raise Refused(_("Give a number and its unit, or else “without undue delay” alone."), field="amount")
    with acting(actor, Permission.ORGANISE) as log:
        log.save(STANDING_SAVED, duty, values, version=version)
        follow_grounds(actor)
