from collections.abc import Mapping
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from core.access import Actor, Permission
from core.errors import Refused
from core.times import ends_before_start
from incidents.actions.common import CHANGED, working_on
from incidents.actions.reconciling import reconcile
from incidents.models import Incident


def change_facts(
    incident: Incident, values: Mapping[str, Any], *, version: int | None = None, actor: Actor
) -> None:
    with working_on(incident, actor, Permission.CONTRIBUTE) as log:
        zone = timezone.get_current_timezone()
        if ends_before_start(values.get("began", incident.began), values.get("ended", incident.ended), zone):
            raise Refused(_("The end is before the start."), field="ended")
        for name in ("began", "ended", "provider_knew", "published"):
            is_edited = values.get(name) != getattr(incident, name)
            if is_edited and ends_before_start(values.get(name), timezone.now(), zone):
                raise Refused(_("That is in the future."), field=name)
        began = incident.began
        log.change(CHANGED, incident, values, version=version)
        # Some contracts count from the breach itself.
        if incident.began != began:
            reconcile(log, incident)
