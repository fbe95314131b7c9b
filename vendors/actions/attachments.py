from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core import files
from core.audit.log import Event, Log
from core.disk import MEGABYTE, check_size
from core.fields import Upload
from vendors.models import Attachment

SIZE_LIMIT = 20 * MEGABYTE

ADDED = Event("attachment.added", _("uploaded"))
REMOVED = Event("attachment.removed", _("removed the file"))


def stored(upload: Upload) -> Attachment:
    """Write the file, and give its unsaved record. Call this before the action's transaction."""
    check_size(len(upload.content), limit=SIZE_LIMIT)
    name = upload.name[-255:] or "file"
    return Attachment(name=name, digest=files.store(upload.content), size=len(upload.content))


def add(log: Log, attachment: Attachment) -> Attachment:
    log.create(ADDED, attachment)
    return attachment


def remove(log: Log, attachment: Attachment) -> None:
    if not attachment.removed_at:
        log.change(REMOVED, attachment, {"removed_at": timezone.now()})
