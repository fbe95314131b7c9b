import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "breachclock.settings")
application = get_wsgi_application()

from core.installation import require_ready  # noqa: E402 (models load only after set-up)

require_ready()
