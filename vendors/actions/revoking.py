"""Closing a vendor's link, which a new link and a renewal do too."""

from collections.abc import Mapping

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission
from core.audit.log import Event, Log, acting
from core.reminders import deadlines
from vendors import hooks
from vendors.models import Invitation, Questionnaire

REVOKED = Event("invitation.revoked", _("revoked the link"))


def revoke(questionnaire: Questionnaire, *, actor: Actor) -> None:
    with acting(actor, Permission.CONTRIBUTE) as log:
        for invitation in questionnaire.invitations.filter(revoked_at=None):
            finish(log, REVOKED, invitation, {"revoked_at": timezone.now()})
        log.announce(hooks.awaited_changed)


def finish(log: Log, event: Event, invitation: Invitation, values: Mapping[str, object]) -> None:
    log.change(event, invitation, values)
    if invitation.deadline and not invitation.deadline.closed_at:
        deadlines.close(invitation.deadline)
