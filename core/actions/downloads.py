"""The log also says who took a copy of what."""

import logging

from django.db import DatabaseError, models
from django.utils.translation import gettext_lazy as _

from core.access import Actor, Permission
from core.audit.log import Event, acting, filled
from core.models import Installation

logger = logging.getLogger(__name__)

DOWNLOADED = Event("file.downloaded", _("downloaded"))
EXPORTED = Event("file.exported", _("exported"))


def record(
    event: Event, name: str, *, origin: str = "", about: models.Model | None = None, actor: Actor
) -> None:
    """`origin` is the page or the command."""
    try:
        with acting(actor, Permission.READ) as log:
            subject = about or Installation.objects.get()
            log.record(event, subject, name=name, after=filled({"origin": origin[:500], "part_of": about}))
    except DatabaseError:
        # A full disk must not keep a report from someone whose 72 hours are running out.
        logger.exception("A download could not be logged")
