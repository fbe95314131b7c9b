import os

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "breachclock.settings")
# `migrate` has run Django's checks, and repeating them would load every page into each worker.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("breachclock")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@signals.worker_init.connect
def refuse_another_installation(**_: object) -> None:
    from core.errors import Refused
    from core.installation import require_ready

    try:
        require_ready()
    except Refused as refusal:
        # Celery logs and ignores ordinary exceptions from its signals.
        raise SystemExit(str(refusal)) from None
