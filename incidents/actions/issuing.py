from django.utils.translation import gettext_lazy as _

from core import files
from core.access import Permission, require
from core.audit.log import Event, acting
from core.errors import Conflict
from core.models import LegalEntity, User
from incidents.models import Incident, Report
from incidents.reports import AuthorityReport

ISSUED = Event("report.issued", _("issued the report"))


def issue_report(
    incident: Incident, entity: LegalEntity, *, version: int | None = None, actor: User
) -> Report:
    """Freeze the report as it stands. Issuing is not filing: the duty stays open."""
    require(actor, Permission.DECIDE)
    incident.refresh_from_db()
    number = incident.reports.count() + 1
    content = AuthorityReport(incident, entity, number=number, issued_by=actor)
    # Rendering takes a second or two, so it happens before the transaction, which then checks for changes.
    document = content.render()
    report = Report(
        incident=incident,
        legal_entity=entity,
        number=number,
        file=files.store(document.content),
        media_type=document.media_type,
        audit_sequence=content.head.sequence,
        audit_hash=content.head.hash,
        audit_signature=content.head.signature,
        issued_by=actor,
        issued_at=content.made_at,
    )
    with acting(actor, Permission.DECIDE) as log:
        unchanged = Incident.objects.filter(pk=incident.pk, version=version or incident.version)
        if not unchanged.exists() or incident.reports.count() + 1 != number:
            raise Conflict(
                _("The incident changed a moment ago. Look at the draft again before you issue it.")
            )
        log.create(ISSUED, report)
    return report
