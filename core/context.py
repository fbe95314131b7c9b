from typing import Any

from django.conf import settings
from django.http import HttpRequest

from core import health
from core.access import Permission, may
from core.models import User


def installation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if not isinstance(user, User):
        return {}
    return {
        "can": {permission.name.lower(): may(user, permission) for permission in Permission},
        "is_demo": settings.DEMO,
        "reminder_problem": health.reminder_problem,
        "is_reminding": health.is_reminding,
    }
